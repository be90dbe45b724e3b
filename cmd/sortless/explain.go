package main

import (
	"encoding/json"
	"io"
)

type explainCommand struct {
	queryFlags
	Format  string `enum:"text,json,mermaid" default:"text" help:"One of text, json and mermaid."`
	Analyze bool   `help:"Run the query, and show each operator's rows, time and peak memory."`
}

func (e *explainCommand) Run(c *console) error {
	r, err := e.open(c)
	if err != nil {
		return err
	}
	explain := r.session.Explain
	if e.Analyze {
		explain = r.session.ExplainAnalyze
	}
	explanation, err := explain(c.ctx, r.query, r.parameters...)
	if err != nil {
		return err
	}
	switch e.Format {
	case "json":
		encoder := json.NewEncoder(c.stdout)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(explanation)
	case "mermaid":
		_, err = io.WriteString(c.stdout, explanation.Mermaid())
	default:
		_, err = io.WriteString(c.stdout, explanation.String())
	}
	return err
}
