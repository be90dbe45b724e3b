package builtin

import (
	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// choosing makes a kernel that takes each row from the argument that decide names for it.
func choosing(decide func(choices []int32, arguments []*column.Vector)) expr.Kernel {
	return func(out *column.Vector, arguments []*column.Vector, n int) error {
		scratch := choicePool.get(n)
		defer choicePool.put(scratch)
		choices := *scratch
		decide(choices, arguments)
		switch out.Kind().Width() {
		case 1:
			chooseFixed[uint8](out, arguments, choices)
		case 2:
			chooseFixed[uint16](out, arguments, choices)
		case 4:
			chooseFixed[uint32](out, arguments, choices)
		case 8:
			chooseFixed[uint64](out, arguments, choices)
		case 16:
			chooseFixed[interval](out, arguments, choices)
		default:
			if out.Kind() != column.Bytes {
				for i, choice := range choices {
					out.Append(arguments[choice], i, i+1)
				}
				return nil
			}
			chooseTexts(out, arguments, choices)
		}
		for k, a := range arguments {
			if theirs := a.Nulls(); theirs != nil {
				nulls := out.WritableNulls()
				for i, choice := range choices {
					nulls[i] = bit(nulls[i])|bit(theirs[i])&bit(choice == int32(k)) != 0
				}
			}
		}
		return nil
	}
}

func chooseFixed[T column.Fixed](out *column.Vector, arguments []*column.Vector, choices []int32) {
	sources := make([][]T, 0, 16)
	for _, a := range arguments {
		if sources = append(sources, nil); a.Kind() == out.Kind() {
			sources[len(sources)-1] = column.Values[T](a)
		}
	}
	results := column.Extend[T](out, len(choices))
	for i, choice := range choices {
		results[i] = sources[choice][i]
	}
}

func chooseTexts(out *column.Vector, arguments []*column.Vector, choices []int32) {
	sources := make([]column.Strings, 0, 16)
	for _, a := range arguments {
		sources = append(sources, a.Strings())
	}
	size := 0
	for i, choice := range choices {
		offsets := sources[choice].Offsets
		size += int(offsets[i+1] - offsets[i])
	}
	results, at := out.ExtendStrings(len(choices), size), 0
	for i, choice := range choices {
		source := &sources[choice]
		at = column.CopyShort(results.Data, at, source.Data, int(source.Offsets[i]), int(source.Offsets[i+1]))
		results.Offsets[i+1] = int32(at)
	}
}

// overrule chooses an argument for the rows whose mark has the given value.
func overrule(choices []int32, argument int, marks []bool, when bool) {
	marks = marks[:len(choices)]
	for i, choice := range choices {
		choices[i] = choice ^ (choice^int32(argument))&-int32(bit(marks[i] == when))
	}
}

func chooseAlways(choices []int32, argument int) {
	choices[0] = int32(argument)
	for done := 1; done < len(choices); {
		done += copy(choices[done:], choices[:done])
	}
}

func chooseCase(choices []int32, arguments []*column.Vector) {
	marks := markPool.get(len(choices))
	defer markPool.put(marks)
	chooseAlways(choices, len(arguments)-1)
	for i := len(arguments) - 3; i >= 0; i -= 2 {
		markRows(*marks, arguments[i], true)
		overrule(choices, i+1, *marks, true)
	}
}

func chooseFirstValue(choices []int32, arguments []*column.Vector) {
	for i := len(arguments) - 1; i >= 0; i-- {
		if nulls := arguments[i].Nulls(); nulls == nil || i == len(arguments)-1 {
			chooseAlways(choices, i)
		} else {
			overrule(choices, i, nulls, false)
		}
	}
}

// extremeKernel keeps the first of the values that no other beats, skipping nulls.
func extremeKernel(beats outcomes, nan expr.NaNOrder) expr.Kernel {
	pair := choosing(func(choices []int32, arguments []*column.Vector) {
		scratch := markPool.get(len(choices))
		defer markPool.put(scratch)
		marks := *scratch
		compareVectors(marks, arguments[1], arguments[0], beats, nan)
		if nulls := arguments[0].Nulls(); nulls != nil {
			column.Or(marks, marks, nulls)
		}
		if nulls := arguments[1].Nulls(); nulls != nil {
			column.AndNot(marks, marks, nulls)
		}
		for i, mark := range marks {
			choices[i] = int32(bit(mark))
		}
	})
	return func(out *column.Vector, arguments []*column.Vector, n int) error {
		if len(arguments) == 1 {
			return identity(out, arguments, n)
		}
		for len(arguments) > 2 {
			best := column.New(out.Type())
			if err := pair(best, arguments[:2], n); err != nil {
				return err
			}
			arguments = append([]*column.Vector{best}, arguments[2:]...)
		}
		return pair(out, arguments, n)
	}
}
