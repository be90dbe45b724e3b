package builtin

import (
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/parse"
)

// examples reads argument lists such as "integer, 'day', -2.5". A type's name is a column, and a
// family's name repeats the list for each of its types. "a -> b" is a cast.
func examples(lists ...string) func() []expr.Binding {
	return func() []expr.Binding {
		var bindings []expr.Binding
		for _, list := range lists {
			list, targets, cast := strings.Cut(list, " -> ")
			for _, arguments := range expand(list) {
				if !cast {
					bindings = append(bindings, expr.Binding{Arguments: arguments})
					continue
				}
				for _, target := range family(targets) {
					if !column.SameType(arguments[0].Type(), target) {
						bindings = append(bindings, expr.Binding{Arguments: arguments, Target: target})
					}
				}
			}
		}
		return bindings
	}
}

func expand(list string) (lists [][]expr.Expr) {
	if list == "" {
		return [][]expr.Expr{nil}
	}
	words := strings.Split(list, ", ")
	for member, members := 0, 1; member < members; member++ {
		arguments := make([]expr.Expr, len(words))
		for i, word := range words {
			if types := family(word); types != nil {
				members = max(members, len(types))
				arguments[i] = expr.NewColumn(string(rune('a'+i)), types[member%len(types)])
			} else {
				arguments[i] = exampleConstant(word)
			}
		}
		lists = append(lists, arguments)
	}
	return lists
}

func exampleConstant(word string) expr.Expr {
	if text, ok := strings.CutPrefix(word, "'"); ok {
		return expr.Text(strings.TrimSuffix(text, "'"))
	}
	if i, err := strconv.ParseInt(word, 10, 64); err == nil {
		return expr.Int(i)
	}
	if word == "NULL" {
		return expr.Null()
	}
	precision, scale, ok := parse.DecimalSize(word)
	if !ok {
		panic("builtin: an example names the unknown type " + word)
	}
	digits, _ := parse.Decimal(word, precision, scale)
	return expr.NewLiteral(decimalType(precision, scale), column.DecimalValue(digits))
}

func family(name string) []arrow.DataType {
	p, f := arrow.PrimitiveTypes, arrow.FixedWidthTypes
	var union []arrow.DataType
	switch name {
	case "signed":
		return signature{p.Int8, p.Int16, p.Int32, p.Int64}
	case "unsigned":
		return signature{p.Uint8, p.Uint16, p.Uint32, p.Uint64}
	case "floats":
		return signature{p.Float32, p.Float64}
	case "decimals":
		return signature{decimalType(10, 2), decimalType(38, 12)}
	case "timestamps":
		return signature{timestampType, timestamptzType, &arrow.TimestampType{Unit: arrow.Second}, f.Timestamp_ms, f.Timestamp_ns}
	case "times":
		return signature{f.Time32s, f.Time32ms, f.Time64us, f.Time64ns}
	case "durations":
		return signature{f.Duration_s, f.Duration_us}
	case "integers":
		name = "signed unsigned"
	case "numbers":
		name = "integers floats decimals"
	case "any":
		name = "boolean numbers text bytea date timestamp timestamptz time durations interval integer[] text[]"
	case "float8":
		return signature{float64Type}
	case "numeric":
		return signature{decimalType(10, 2)}
	default:
		for _, t := range (signature{
			boolType, p.Int16, int32Type, int64Type, p.Uint64, p.Float32, textType, binaryType, dateType, timeType,
			timestampType, timestamptzType, intervalType, arrow.ListOf(int32Type), arrow.ListOf(int64Type), arrow.ListOf(textType),
		}) {
			if expr.TypeName(t) == name {
				return signature{t}
			}
		}
		return nil
	}
	for member := range strings.FieldsSeq(name) {
		union = append(union, family(member)...)
	}
	return union
}
