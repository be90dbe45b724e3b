package report

import (
	"fmt"
	"html"
	"math"
	"strings"

	"github.com/sortless/sortless/bench/internal/engine"
)

// The chart's layout, in pixels.
const (
	chartWidth = 820
	plotLeft   = 150
	plotRight  = 540
	plotTop    = 66
	lineHeight = 24
)

// Chart draws the ratio of each query of the main suite as a bar from 1x, on a logarithmic scale, in SVG.
func (r Results) Chart() string {
	records := filter(r.suite("queries"), func(r Record) bool { return r.Ratio() > 0 })
	low, high, rows := 0.5, 10.0, 0
	for _, r := range records {
		low, high, rows = min(low, r.Ratio()), max(high, r.Ratio()), r.Rows
	}
	x := func(ratio float64) float64 {
		return plotLeft + (plotRight-plotLeft)*math.Log(ratio/low)/math.Log(high/low)
	}
	var svg strings.Builder
	text := func(x float64, y int, attributes, words string) {
		fmt.Fprintf(&svg, `<text x="%.1f" y="%d"%s>%s</text>`+"\n", x, y, attributes, html.EscapeString(words))
	}
	bottom := plotTop + lineHeight*(len(records)+len(kinds))
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" height="%[2]d" font-family="sans-serif" font-size="13" fill="#1f2328">`+"\n", chartWidth, bottom+34)
	svg.WriteString(`<rect width="100%" height="100%" fill="#fff"/>` + "\n")
	const faint, strong = ` fill="#59636e"`, ` font-weight="bold"`
	text(12, 26, strong+` font-size="16"`, "Speed against the fastest peer on each query")
	text(12, 46, faint, count(rows)+" rows in memory. "+r.Machine)
	for tick := 1.0; tick <= high; tick *= 10 {
		fmt.Fprintf(&svg, `<path d="M%.1f %dV%d" stroke="#d1d9e0"/>`+"\n", x(tick), plotTop, bottom+4)
		text(x(tick), bottom+20, faint+` text-anchor="middle"`, fmt.Sprintf("%gx", tick))
	}
	y := plotTop - 6
	for _, kind := range kinds {
		y += lineHeight
		text(12, y, strong, kind.title)
		for _, r := range filter(records, func(r Record) bool { return r.Helps == kind.helps }) {
			y += lineHeight
			from, to, colour := x(min(1, r.Ratio())), x(max(1, r.Ratio())), "#0969da"
			if r.Ratio() < 1 {
				colour = "#bc4c00"
			}
			text(24, y, "", r.Name)
			fmt.Fprintf(&svg, `<rect x="%.1f" y="%d" width="%.1f" height="16" fill="%s"/>`+"\n", from, y-12, max(1, to-from), colour)
			text(to+6, y, strong, times(r.Ratio()))
			text(chartWidth-12, y, faint+` text-anchor="end"`, fmt.Sprintf("%s ms; %s %s",
				median(r.Of(engine.Us)), strings.Fields(r.BestPeer().Engine)[0], median(r.BestPeer())))
		}
	}
	return svg.String() + "</svg>\n"
}
