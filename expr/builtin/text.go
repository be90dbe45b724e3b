package builtin

import (
	"crypto/md5"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// longestText is the size in bytes beyond which a function refuses to build a text.
const longestText = 1 << 28

// textual declares a function of text. Under a collation, it may tell apart texts that tie.
func textual(p expr.Properties) declaration {
	return func(s expr.Site) expr.Properties { return bytewise(s, p) }
}

// bytewise drops what holds only if text is ordered by its bytes.
func bytewise(s expr.Site, p expr.Properties) expr.Properties {
	if s.Semantics().Collation == "" {
		return p
	}
	if s.Call.Type().ID() == arrow.STRING {
		p.Result = expr.Domain{}
	}
	return expr.Properties{Nulls: p.Nulls, CannotFail: p.CannotFail, Result: p.Result, Hint: "text is ordered bytewise"}
}

// textFunction makes a function whose last arguments, as many as optional, may be left out.
func textFunction(name, doc string, o expr.Overload, optional int, lists ...string) *expr.Function {
	var overloads []expr.Overload
	for range optional + 1 {
		overloads = append(overloads, o)
		o.Arguments = o.Arguments[:len(o.Arguments)-1]
	}
	return &expr.Function{Name: name, Doc: doc, Bind: firstFit(overloads...), Examples: examples(lists...)}
}

// building makes an overload that gives text.
func building(p expr.Properties, f func([]byte, row) ([]byte, error), arguments ...arrow.DataType) expr.Overload {
	return expr.Overload{Arguments: arguments, Result: textType, Kernel: eachText(f), Properties: textual(p)}
}

// counting makes an overload that gives a number which is not negative.
func counting(kernel expr.Kernel, arguments ...arrow.DataType) expr.Overload {
	p := safe()
	p.Result = between(0, math.MaxInt32).domain()
	return expr.Overload{Arguments: arguments, Result: int32Type, Kernel: kernel, Properties: textual(p)}
}

func textFunctions() []*expr.Function {
	size := lengthKernel(true)
	length := &expr.Function{
		Name: "length", Doc: "The number of characters in text, or of bytes in binary.", Examples: examples("text", "bytea"),
		Bind: firstFit(counting(lengthKernel(false), textType), counting(size, binaryType)),
	}
	strpos := textFunction("strpos", "strpos(s, part) is the position of the part's first character in s, or 0.",
		counting(expr.Map2(position), textType, textType), 0, "text, text", "text, 'a'")
	return immutable(
		length, alias("char_length", length), alias("character_length", length), strpos, alias("position", strpos),
		&expr.Function{
			Name: "octet_length", Doc: "The number of bytes.", Examples: examples("text", "bytea"),
			Bind: firstFit(counting(size, textType), counting(size, binaryType)),
		},
		textFunction("bit_length", "The number of bits.", expr.Overload{
			Arguments: signature{textType}, Result: int64Type, Properties: textual(safe()),
			Kernel: expr.Map(func(s string) (int64, error) { return 8 * int64(len(s)), nil }),
		}, 0, "text"),
		textFunction("ascii", "The code point of the first character, or 0.", counting(expr.Map(firstCodePoint), textType), 0, "text"),
		textFunction("chr", "The character of a code point.", building(expr.Properties{StrictlyOrderPreserving: true, Nulls: expr.NullsPropagate}, appendCharacter, int64Type), 0, "integer"),
		textFunction("lower", "The text in lower case.", caseOverload('A', unicode.ToLower), 0, "text"),
		textFunction("upper", "The text in upper case.", caseOverload('a', unicode.ToUpper), 0, "text"),
		textFunction("initcap", "The text with each word's first letter in upper case, and the others in lower.", building(safe(), capitalize, textType), 0, "text"),
		textFunction("reverse", "The characters from last to first.", building(safe(), reverse, textType), 0, "text"),
		textFunction("repeat", "The text some times over.", building(plain(), repeat, textType, int64Type), 0, "text, 3", "text, -1"),
		textFunction("replace", "replace(s, from, to) replaces each occurrence.", building(plain(), replace, textType, textType, textType), 0, "text, text, text", "text, 'a', 'xy'"),
		textFunction("translate", "translate(s, from, to) replaces each character of from by its match in to, or by nothing.",
			building(safe(), translate, textType, textType, textType), 0, "text, 'ab', 'x'"),
		textFunction("lpad", "lpad(s, n [, fill]) fills or cuts to n characters; the fill goes in front.", building(plain(), pad(true), textType, int64Type, textType), 1, "text, 5", "text, 4, 'xy'"),
		textFunction("rpad", "As lpad, with the fill at the end.", building(plain(), pad(false), textType, int64Type, textType), 1, "text, 5", "text, 4, 'xy'"),
		textFunction("md5", "The MD5 digest, in hexadecimal.", building(safe(), digest, textType), 0, "text"),
		&expr.Function{
			Name: "to_hex", Doc: "An integer's two's complement, in hexadecimal.", Examples: examples("integer", "bigint"),
			Bind: firstFit(building(safe(), hexadecimal(math.MaxUint32), int32Type), building(safe(), hexadecimal(math.MaxUint64), int64Type)),
		},
	)
}

// characterSize goes by the first byte alone, so that cutting keeps the order even of broken UTF-8.
func characterSize(s string) int {
	if s[0] < 0xc0 {
		return 1
	}
	return min(bits.LeadingZeros8(^s[0]), utf8.UTFMax, len(s))
}

func characters(s string) (n int64) {
	for ; s != ""; n++ {
		s = s[characterSize(s):]
	}
	return n
}

// cut splits after n characters.
func cut(s string, n int64) (head, tail string) {
	for tail = s; n > 0 && tail != ""; n-- {
		tail = tail[characterSize(tail):]
	}
	return s[:len(s)-len(tail)], tail
}

func position(s, part string) (int32, error) {
	before, _, found := strings.Cut(s, part)
	if !found {
		return 0, nil
	}
	return int32(characters(before)) + 1, nil
}

func firstCodePoint(s string) (int32, error) {
	for _, r := range s {
		return r, nil
	}
	return 0, nil
}

func appendCharacter(out []byte, r row) ([]byte, error) {
	if code := r.int(0); code < 1 || code > unicode.MaxRune || !utf8.ValidRune(rune(code)) {
		return nil, invalid("%d is not the code point of a character", code)
	}
	return utf8.AppendRune(out, rune(r.int(0))), nil
}

func caseOverload(first byte, change func(rune) rune) expr.Overload {
	return expr.Overload{
		Arguments: signature{textType}, Result: textType, Properties: textual(safe()),
		Kernel: func(out *column.Vector, arguments []*column.Vector, n int) error {
			changeCase(out, arguments[0].Strings(), n, first, change)
			out.PropagateNulls(arguments...)
			return nil
		},
	}
}

// changeCase flips the 26 letters from first on if the texts are ASCII, and otherwise asks change.
func changeCase(out *column.Vector, texts column.Strings, n int, first byte, change func(rune) rune) {
	all := texts.Data[texts.Offsets[0]:texts.Offsets[n]]
	if !isASCII(all) {
		for i := range n {
			out.AppendString(strings.Map(change, texts.At(i)))
		}
		return
	}
	results := out.ExtendStrings(n, len(all))
	for i, end := range texts.Offsets[:n+1] {
		results.Offsets[i] = end - texts.Offsets[0]
	}
	for i, c := range all {
		results.Data[i] = c ^ bit(c-first < 26)<<5
	}
}

func isASCII(text []byte) bool {
	var seen uint64
	for ; len(text) >= 8; text = text[8:] {
		seen |= binary.LittleEndian.Uint64(text)
	}
	for _, c := range text {
		seen |= uint64(c)
	}
	return seen&0x8080808080808080 == 0
}

// lengthKernel counts bytes, or characters.
func lengthKernel(bytes bool) expr.Kernel {
	return func(out *column.Vector, arguments []*column.Vector, n int) error {
		results, texts := column.Extend[int32](out, n), arguments[0].Strings()
		sizes := bytes || isASCII(texts.Data[texts.Offsets[0]:texts.Offsets[n]])
		for i := range results {
			if results[i] = texts.Offsets[i+1] - texts.Offsets[i]; !sizes {
				results[i] = int32(characters(texts.At(i)))
			}
		}
		out.PropagateNulls(arguments...)
		return nil
	}
}

func capitalize(out []byte, r row) ([]byte, error) {
	change := unicode.ToUpper
	for _, c := range r.text(0) {
		if out, change = utf8.AppendRune(out, change(c)), unicode.ToUpper; unicode.IsLetter(c) || unicode.IsDigit(c) {
			change = unicode.ToLower
		}
	}
	return out, nil
}

func reverse(out []byte, r row) ([]byte, error) {
	s := r.text(0)
	for out = append(out, s...); s != ""; {
		size := characterSize(s)
		copy(out[len(out)-len(r.text(0))+len(s)-size:], s[:size])
		s = s[size:]
	}
	return out, nil
}

// room refuses count copies of size bytes if they make too long a text.
func room(count int64, size int) error {
	if size > 0 && count > longestText/int64(size) {
		return fmt.Errorf("%w: the text would be longer than %d MiB", expr.ErrOverflow, longestText>>20)
	}
	return nil
}

func repeat(out []byte, r row) ([]byte, error) {
	s, count := r.text(0), r.int(1)
	if err := room(count, len(s)); err != nil || s == "" || count < 1 {
		return out, err
	}
	return append(out, strings.Repeat(s, int(count))...), nil
}

func replace(out []byte, r row) ([]byte, error) {
	s, from, to := r.text(0), r.text(1), r.text(2)
	for count := int64(1); from != ""; count++ {
		before, after, found := strings.Cut(s, from)
		if err := room(count, len(to)); !found || err != nil {
			return append(out, s...), err
		}
		out, s = append(append(out, before...), to...), after
	}
	return append(out, s...), nil
}

func translate(out []byte, r row) ([]byte, error) {
	from, to := []rune(r.text(1)), []rune(r.text(2))
	for _, c := range r.text(0) {
		if i := slices.Index(from, c); i < 0 {
			out = utf8.AppendRune(out, c)
		} else if i < len(to) {
			out = utf8.AppendRune(out, to[i])
		}
	}
	return out, nil
}

func pad(front bool) func([]byte, row) ([]byte, error) {
	return func(out []byte, r row) ([]byte, error) {
		s, _ := cut(r.text(0), r.int(1))
		fill, missing := " ", max(r.int(1), 0)-characters(s)
		if len(r.arguments) == 3 {
			fill = r.text(2)
		}
		if err := room(missing, utf8.UTFMax); err != nil {
			return nil, err
		}
		if !front {
			out, s = append(out, s...), ""
		}
		for size := characters(fill); missing > 0 && size > 0; missing -= size {
			part, _ := cut(fill, missing)
			out = append(out, part...)
		}
		return append(out, s...), nil
	}
}

func digest(out []byte, r row) ([]byte, error) {
	sum := md5.Sum([]byte(r.text(0)))
	return hex.AppendEncode(out, sum[:]), nil
}

func hexadecimal(mask uint64) func([]byte, row) ([]byte, error) {
	return func(out []byte, r row) ([]byte, error) {
		return strconv.AppendUint(out, r.value(0).Uint()&mask, 16), nil
	}
}
