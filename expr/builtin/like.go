package builtin

import (
	"strings"
	"unicode"
	"unsafe"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

func likeFunctions() []*expr.Function {
	return immutable(
		likeFunction("like", "LIKE: whether text matches a pattern, in which % is any text and _ any character.", false),
		likeFunction("ilike", "ILIKE: as LIKE, in any letter case.", true),
		textFunction("starts_with", "Whether the first argument starts with the second.", expr.Overload{
			Arguments: signature{textType, textType}, Result: boolType, Properties: textual(safe()),
			Kernel: expr.Map2(func(s, prefix string) (bool, error) { return strings.HasPrefix(s, prefix), nil }),
		}, 0, "text, text", "text, 'a'"),
	)
}

func likeFunction(name, doc string, fold bool) *expr.Function {
	f := textFunction(name, doc, expr.Overload{
		Arguments: signature{textType, textType, textType}, Result: boolType, Kernel: likeKernel(fold), Properties: likeProperties,
	}, 1, "text, text", "text, 'a%'", "text, '%b'", "text, '%a_%b%'", "text, 'a#%', '#'")
	f.Operator, f.Format = true, func(c *expr.Call) string {
		a := c.Arguments()
		text := expr.Operand(a[0]) + " " + strings.ToUpper(name) + " " + expr.Operand(a[1])
		if len(a) == 3 {
			text += " ESCAPE " + expr.Operand(a[2])
		}
		return text
	}
	return f
}

func likeProperties(s expr.Site) expr.Properties {
	p := plain()
	written, constant := s.Constant(1)
	escape := column.StringValue(`\`)
	if constant && len(s.Domains) == 3 {
		escape, constant = s.Constant(2)
	}
	if constant {
		_, err := compileLike(written.Text(), escape.Text(), false)
		p.CannotFail = err == nil
	}
	return bytewise(s, p)
}

// pattern is the parts of a LIKE pattern between its percent signs.
type pattern []segment

// segment is plain texts with any one character between each two.
type segment []string

func compileLike(text, escape string, fold bool) (pattern, error) {
	if characters(escape) > 1 {
		return nil, invalid("the escape of LIKE is one character")
	}
	var p pattern
	var current segment
	var plain []byte
	for text != "" {
		rest, escaped := strings.CutPrefix(text, escape)
		if escaped = escaped && escape != ""; rest == "" {
			return nil, invalid("a LIKE pattern cannot end with its escape character")
		}
		c, rest := cut(rest, 1)
		switch text = rest; {
		case c == "%" && !escaped:
			p, current, plain = append(p, append(current, string(plain))), nil, nil
		case c == "_" && !escaped:
			current, plain = append(current, string(plain)), nil
		case fold:
			plain = append(plain, strings.ToLower(c)...)
		default:
			plain = append(plain, c...)
		}
	}
	return append(p, append(current, string(plain))), nil
}

// skip takes the segment off the start of s.
func (g segment) skip(s string) (rest string, ok bool) {
	s, ok = strings.CutPrefix(s, g[0])
	for _, plain := range g[1:] {
		if !ok || s == "" {
			return "", false
		}
		s, ok = strings.CutPrefix(s[characterSize(s):], plain)
	}
	return s, ok
}

// find takes the first match of the segment, and all before it, off s.
func (g segment) find(s string, atEnd bool) (rest string, ok bool) {
	if len(g) == 1 && atEnd {
		return "", strings.HasSuffix(s, g[0])
	}
	for {
		start := strings.Index(s, g[0])
		if start < 0 {
			return "", false
		}
		s = s[start:]
		if rest, ok = g.skip(s); ok && (!atEnd || rest == "") || s == "" {
			return rest, ok
		}
		s = s[characterSize(s):]
	}
}

// matches never backtracks: the first match of a segment leaves the most for the later ones.
func (p pattern) matches(s string) bool {
	s, ok := p[0].skip(s)
	for i := 1; ok && i < len(p); i++ {
		s, ok = p[i].find(s, i == len(p)-1)
	}
	return ok && s == ""
}

// mark matches many texts; the usual patterns have loops of their own.
func (p pattern) mark(out []bool, texts column.Strings) {
	isAny := func(g segment) bool { return len(g) == 1 && g[0] == "" }
	switch {
	case len(p) == 2 && len(p[0]) == 1 && isAny(p[1]):
		prefix := p[0][0]
		for i := compareHeads(out, texts, prefix, equal, len(prefix)); i < len(out); i++ {
			out[i] = strings.HasPrefix(texts.At(i), prefix)
		}
	case len(p) == 2 && isAny(p[0]) && len(p[1]) == 1 && !isAny(p[1]):
		for i, suffix := 0, p[1][0]; i < len(out); i++ {
			s := texts.At(i)
			out[i] = s != "" && s[len(s)-1] == suffix[len(suffix)-1] && strings.HasSuffix(s, suffix)
		}
	case len(p) == 3 && isAny(p[0]) && len(p[1]) == 1 && !isAny(p[1]) && isAny(p[2]):
		markContaining(out, texts, p[1][0])
	default:
		for i := range out {
			out[i] = p.matches(texts.At(i))
		}
	}
}

// markContaining searches all the rows' bytes at once.
func markContaining(out []bool, texts column.Strings, part string) {
	clear(out)
	all := unsafe.String(unsafe.SliceData(texts.Data), texts.Offsets[len(out)])
	for i := 0; i < len(out); i++ {
		from := int(texts.Offsets[i])
		found := strings.Index(all[from:], part)
		if found < 0 {
			return
		}
		for int(texts.Offsets[i+1]) <= from+found {
			i++
		}
		out[i] = from+found+len(part) <= int(texts.Offsets[i+1])
	}
}

func likeKernel(fold bool) expr.Kernel {
	return func(out *column.Vector, arguments []*column.Vector, n int) error {
		results, texts := column.Extend[bool](out, n), arguments[0].Strings()
		out.PropagateNulls(arguments...)
		if fold {
			lowered := column.New(textType)
			changeCase(lowered, texts, n, 'A', unicode.ToLower)
			texts = lowered.Strings()
		}
		if written, constant := constantOf(arguments[1]); constant && len(arguments) == 2 {
			if p, err := compileLike(written.Text(), `\`, fold); err == nil {
				p.mark(results, texts)
				return nil
			}
		}
		var p pattern
		var last [2]string
		for i := range results {
			if results[i] = false; out.IsNull(i) {
				continue
			}
			next := [2]string{arguments[1].Strings().At(i), `\`}
			if len(arguments) == 3 {
				next[1] = arguments[2].Strings().At(i)
			}
			if p == nil || next != last {
				var err error
				if p, err = compileLike(next[0], next[1], fold); err != nil {
					return failure(i, err)
				}
			}
			results[i], last = p.matches(texts.At(i)), next
		}
		return nil
	}
}
