package builtin

import (
	"regexp"
	"strings"

	"github.com/sortless/sortless/expr"
)

func regexpFunctions() []*expr.Function {
	operator := func(name, doc, flags string, matches bool) *expr.Function {
		return &expr.Function{
			Name: name, Doc: doc, Format: infix(name), Operator: true, Examples: examples("text, '^a.*b'"),
			Bind: func(b expr.Binding) (expr.Overload, error) {
				if !b.Fits(textType, textType) {
					return noOverload()
				}
				return bindMatch(b, flags, matches)
			},
		}
	}
	return immutable(
		operator("~", "Whether text matches a constant regular expression, in RE2's syntax.", "", true),
		operator("~*", "As ~, in any letter case.", "i", true),
		operator("!~", "The opposite of ~.", "", false),
		operator("!~*", "The opposite of ~*.", "i", false),
		&expr.Function{
			Name: "regexp_like", Doc: "As ~; the flag 'i' as a third argument ignores letter case.", Examples: examples("text, 'a|b'", "text, 'A', 'i'"),
			Bind: func(b expr.Binding) (expr.Overload, error) {
				flags, err := regexpFlags(b, 2, "ic")
				if err != nil {
					return expr.Overload{}, err
				}
				return bindMatch(b, flags, true)
			},
		},
		&expr.Function{
			Name: "regexp_replace", Bind: bindRegexpReplace, Examples: examples("text, 'a+', 'x'", `text, '(a)', '\1\1', 'gi'`),
			Doc: `regexp_replace(s, pattern, new [, flags]) replaces the first match, or with the flag 'g' each. In new, \1 is a group and \& the match.`,
		},
	)
}

// regexpFlags checks for text arguments, and reads the optional one at the position.
func regexpFlags(b expr.Binding, position int, allowed string) (string, error) {
	switch n := len(b.Arguments); {
	case n < position || n > position+1 || !b.Fits(repeated(textType, n)...):
		return "", expr.ErrNoOverload
	case n == position:
		return "", nil
	}
	flags, err := constantText(b, position, "flags")
	if strings.Trim(flags, allowed) != "" {
		return "", invalid("the flags %q are not among %q", flags, allowed)
	}
	return flags, err
}

// constantRegexp lets a dot match a line break, as PostgreSQL does.
func constantRegexp(b expr.Binding, flags string) (*regexp.Regexp, error) {
	text, err := constantText(b, 1, "regular expression")
	if err != nil {
		return nil, err
	}
	mode := "(?s)"
	if strings.LastIndex(flags, "i") > strings.LastIndex(flags, "c") {
		mode = "(?is)"
	}
	re, err := regexp.Compile(mode + text)
	if err != nil {
		return nil, invalid("%s", strings.Replace(err.Error(), mode, "", 1))
	}
	return re, nil
}

func bindMatch(b expr.Binding, flags string, matches bool) (expr.Overload, error) {
	re, err := constantRegexp(b, flags)
	return expr.Overload{
		Arguments: repeated(textType, len(b.Arguments)), Result: boolType, Properties: textual(safe()), Absorbed: len(b.Arguments) - 1,
		Kernel: expr.Map(func(s string) (bool, error) { return re.MatchString(s) == matches, nil }),
	}, err
}

func bindRegexpReplace(b expr.Binding) (expr.Overload, error) {
	flags, err := regexpFlags(b, 3, "icg")
	if err != nil {
		return expr.Overload{}, err
	}
	re, err := constantRegexp(b, flags)
	limit := 1 - 2*int(bit(strings.Contains(flags, "g")))
	return building(plain(), func(out []byte, r row) ([]byte, error) {
		s, start, done := r.text(0), len(out), 0
		for _, match := range re.FindAllStringSubmatchIndex(s, limit) {
			out, done = appendReplacement(append(out, s[done:match[0]]...), r.text(2), s, match), match[1]
			if err := room(1, len(out)-start); err != nil {
				return nil, err
			}
		}
		return append(out, s[done:]...), nil
	}, repeated(textType, len(b.Arguments))...), err
}

func appendReplacement(out []byte, template, s string, match []int) []byte {
	for {
		before, after, _ := strings.Cut(template, `\`)
		if after == "" {
			return append(out, template...)
		}
		out, template = append(out, before...), after[1:]
		switch group := strings.IndexByte("&123456789", after[0]); {
		case after[0] == '\\':
			out = append(out, '\\')
		case group < 0:
			out = append(out, '\\', after[0])
		case 2*group < len(match) && match[2*group] >= 0:
			out = append(out, s[match[2*group]:match[2*group+1]]...)
		}
	}
}
