package builtin

import (
	"math"
	"strings"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// substringFunctions cut parts out of text.
func substringFunctions() []*expr.Function {
	left := textFunction("left", "The first n characters, or all but the last -n.", expr.Overload{
		Arguments: signature{textType, int64Type}, Result: textType, Kernel: slicing(expr.Map2(leftPart), func(n []int64) (int64, int64) { return 0, n[0] }), Properties: leftProperties,
	}, 0, "text, 1", "text, 3", "text, -1", "text, integer")
	left.Conditions = "Increasing in the text if n is not negative."
	substring := textFunction("substring", "substring(s, from [, n]) is the n characters, or all, from a position that counts from 1.", expr.Overload{
		Arguments: signature{textType, int64Type, int64Type}, Result: textType, Kernel: slicing(eachText(middlePart), middleBytes), Properties: substringProperties,
	}, 1, "text, 1, 2", "text, 1", "text, 2, 2", "text, 0, 3", "text, integer, integer")
	substring.Conditions = "Increasing in the text if it starts at 1 or before."
	trimmer := func(name, ends string, trim func(s, characters string) string) *expr.Function {
		return textFunction(name, "Removes spaces, or the characters of the second argument, from "+ends+".",
			building(safe(), func(out []byte, r row) ([]byte, error) {
				if len(r.arguments) == 1 {
					return append(out, trim(r.text(0), " ")...), nil
				}
				return append(out, trim(r.text(0), r.text(1))...), nil
			}, textType, textType), 1, "text", "text, 'ab'")
	}
	btrim := trimmer("btrim", "both ends", strings.Trim)
	return immutable(
		left, substring, alias("substr", substring),
		btrim, alias("trim", btrim), trimmer("ltrim", "the start", strings.TrimLeft), trimmer("rtrim", "the end", strings.TrimRight),
		textFunction("right", "The last n characters, or all but the first -n.", expr.Overload{
			Arguments: signature{textType, int64Type}, Result: textType, Kernel: expr.Map2(rightPart), Properties: textual(safe()),
		}, 0, "text, 2", "text, integer"),
		textFunction("overlay", "overlay(s, new, from [, n]) replaces n characters, or as many as new has.",
			building(plain(), overlay, textType, textType, int64Type, int64Type), 1, "text, text, 2", "text, 'x', integer, integer"),
		textFunction("split_part", "split_part(s, separator, n) is the nth field, counted from the end if n is negative.",
			building(plain(), splitPart, textType, textType, int64Type), 0, "text, 'a', 1", "text, text, integer"),
	)
}

// slicing cuts ASCII texts by bytes if the other arguments are constants, which window turns into
// the bytes to skip and to keep. If either is negative, the general kernel runs.
func slicing(general expr.Kernel, window func(constants []int64) (skip, keep int64)) expr.Kernel {
	return func(out *column.Vector, arguments []*column.Vector, n int) error {
		var constants []int64
		for _, a := range arguments[1:] {
			v, ok := constantOf(a)
			if constants = append(constants, v.Int()); !ok {
				return general(out, arguments, n)
			}
		}
		texts := arguments[0].Strings()
		skip, keep := window(constants)
		if skip < 0 || keep < 0 || !isASCII(texts.Data[texts.Offsets[0]:texts.Offsets[n]]) {
			return general(out, arguments, n)
		}
		size := 0
		for i := range n {
			size += int(min(max(int64(texts.Offsets[i+1]-texts.Offsets[i])-skip, 0), keep))
		}
		results, at := out.ExtendStrings(n, size), 0
		for i := range n {
			length := int64(texts.Offsets[i+1] - texts.Offsets[i])
			from := int(texts.Offsets[i]) + int(min(skip, length))
			at = column.CopyShort(results.Data, at, texts.Data, from, from+int(min(max(length-skip, 0), keep)))
			results.Offsets[i+1] = int32(at)
		}
		out.PropagateNulls(arguments[0])
		return nil
	}
}

func middleBytes(constants []int64) (skip, keep int64) {
	if keep = math.MaxInt64; len(constants) == 2 {
		keep = constants[1]
	}
	return max(constants[0], 0) - 1, keep
}

func leftPart(s string, n int64) (string, error) {
	if n < 0 {
		n += characters(s)
	}
	head, _ := cut(s, n)
	return head, nil
}

func leftProperties(s expr.Site) expr.Properties {
	n, p := spanOf(s, 1), safe(expr.Unordered, expr.Unordered)
	if p.Hint = "the count is never negative"; n.low.Sign() >= 0 {
		p.Monotonic[0], p.Monotonic[1], p.Hint = expr.Increasing, expr.Increasing, ""
	}
	return bytewise(s, p)
}

func rightPart(s string, n int64) (string, error) {
	skipped := -max(n, -math.MaxInt64)
	if n >= 0 {
		skipped += characters(s)
	}
	_, tail := cut(s, skipped)
	return tail, nil
}

func middlePart(out []byte, r row) ([]byte, error) {
	from := r.int(1)
	_, s := cut(r.text(0), max(from, 1)-1)
	if len(r.arguments) == 3 {
		n := r.int(2)
		if n < 0 {
			return nil, invalid("a substring cannot have a negative length")
		}
		s, _ = cut(s, n+max(min(from, 1), -n)-1)
	}
	return append(out, s...), nil
}

func substringProperties(s expr.Site) expr.Properties {
	p := safe(make([]expr.Direction, len(s.Domains))...)
	if p.Hint = "it starts at the first character"; !num(1).Less(spanOf(s, 1).high) {
		p.Monotonic[0], p.InjectiveIn, p.Hint = expr.Increasing, []bool{len(s.Domains) == 2}, ""
	}
	if len(s.Domains) == 3 {
		p.Monotonic[2], p.CannotFail = expr.Increasing, spanOf(s, 2).low.Sign() >= 0
	}
	return bytewise(s, p)
}

func overlay(out []byte, r row) ([]byte, error) {
	s, from, n := r.text(0), r.int(2), characters(r.text(1))
	if len(r.arguments) == 4 {
		n = r.int(3)
	}
	end, ok := addTicks(from-1, n)
	if from < 1 || !ok {
		return nil, invalid("overlay needs a position from 1 on")
	}
	head, _ := cut(s, from-1)
	_, tail := cut(s, end)
	return append(append(append(out, head...), r.text(1)...), tail...), nil
}

func splitPart(out []byte, r row) ([]byte, error) {
	s, separator, n := r.text(0), r.text(1), r.int(2)
	switch {
	case n == 0:
		return nil, invalid("fields count from 1, or from -1 at the end")
	case separator == "" && magnitude(n) == 1:
		return append(out, s...), nil
	case separator == "":
		return out, nil
	case n < 0:
		n = max(n+int64(strings.Count(s, separator))+2, 0)
	}
	for field := range strings.SplitSeq(s, separator) {
		if n--; n == 0 {
			return append(out, field...), nil
		}
	}
	return out, nil
}
