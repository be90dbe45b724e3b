package expr

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
)

// QuoteName writes a name as SQL, in double quotes unless it is a plain lower-case word.
func QuoteName(name string) string {
	plain := name != ""
	for i, r := range name {
		plain = plain && (r == '_' || r >= 'a' && r <= 'z' || i > 0 && r >= '0' && r <= '9')
	}
	if plain {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

func (c *Column) String() string    { return QuoteName(c.name) }
func (n *Name) String() string      { return QuoteName(n.text) }
func (p *Parameter) String() string { return "$" + strconv.Itoa(p.number) }

func (l *Literal) String() string {
	text := string(column.AppendText(nil, l.typ, l.value, nil))
	quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	switch id := l.typ.ID(); {
	case l.value.IsNull(), id == arrow.BOOL, IsNumeric(l.typ) && !strings.ContainsAny(text, "IN"):
		return text
	case id == arrow.STRING:
		return quoted
	case id == arrow.TIMESTAMP && l.typ.(*arrow.TimestampType).TimeZone != "":
		return "TIMESTAMPTZ " + quoted
	case id == arrow.TIMESTAMP:
		return "TIMESTAMP " + quoted
	case id == arrow.DATE32, id == arrow.INTERVAL_MONTH_DAY_NANO:
		return strings.ToUpper(TypeName(l.typ)) + " " + quoted
	}
	return "CAST(" + quoted + " AS " + TypeName(l.typ) + ")"
}

func (n *NamedCall) String() string {
	if n.target != nil {
		return fmt.Sprintf("CAST(%s AS %s)", n.arguments[0], TypeName(n.target))
	}
	if len(n.arguments) == 2 && strings.ContainsAny(n.name, "+-*/%^<>=|") {
		return fmt.Sprintf("(%s %s %s)", n.arguments[0], n.name, n.arguments[1])
	}
	return n.name + "(" + Join(n.arguments) + ")"
}

func (c *Call) String() string {
	if c.function.Format == nil {
		return c.function.Name + "(" + Join(c.arguments) + ")"
	}
	return c.function.Format(c)
}

// Join writes items separated by commas.
func Join[T fmt.Stringer](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return strings.Join(texts, ", ")
}

// Operand writes e, in parentheses if it is written with an operator or a sign.
func Operand(e Expr) string {
	text := e.String()
	if call, ok := e.(*Call); ok && call.function.Operator || strings.HasPrefix(text, "-") {
		return "(" + text + ")"
	}
	return text
}
