package gms_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/sortless/sortless/adapters/gms"
)

var (
	seed     = flag.Uint64("seed", 1, "chooses the generated queries")
	rewrites = flag.Int("rewrites", 1200, "how many different rewritten queries to compare")
)

// In these forms, @ is the operand and # a constant. Many are not monotonic on all values.
const (
	constants    = "1|2|3|10|60|200|-1|-4|0|300000|4294967295|9223372036854775807|0.5|-2.25|1e0|-3e10"
	numberForms  = "(@ + #)|(# + @)|(@ - #)|(# - @)|(@ * #)|(@ / #)|(# / @)|(@ div #)|(-(@))|abs(@)|floor(@ / #)|ceil(@ * #)|round(@ / 7, 1)|(@ % 3)|(@ + y)|(@ * a)|cast(@ as signed)|cast(@ as unsigned)|cast(@ as double)|cast(@ as decimal(12,1))|cast(@ as char)|coalesce(@, #)|ifnull(@, -2147483648)|(@ + 1)|(@ * 2)|(-(@))"
	timeForms    = "date(@)|cast(@ as date)|cast(@ as datetime)|(@ + interval 1 day)|(@ - interval 90 minute)|(interval 1 month + @)|(@ - interval 1 year)|date_add(@, interval 1 second)|date_sub(@, interval 2 week)|date_add(@, interval 1 month)|date_sub(@, interval '1 2' day_hour)"
	timeToNumber = "year(@)|month(@)|hour(@)|dayofweek(@)|to_days(@)|unix_timestamp(@)|year(@)"
	timeFields   = "year,month|year,month,day|year,quarter,month|date,hour|date,hour,minute,second|year,day|year,month,day,hour|month,day"
)

type generator struct{ *rand.Rand }

func (g generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g generator) apply(forms, operand string) string {
	return strings.NewReplacer("@", operand, "#", pick(g.Rand, constants)).Replace(pick(g.Rand, forms))
}

func isTime(column string) bool { return strings.Contains(" d dt ts ", " "+column+" ") }

func (g generator) key(column string) string {
	e := column
	if isTime(column) {
		for range g.IntN(3) {
			e = g.apply(timeForms, e)
		}
		if e != column && g.chance(60) {
			return e
		}
		if e = g.apply(timeToNumber, e); g.chance(60) {
			return e
		}
	}
	for e = g.apply(numberForms, e); g.chance(35); {
		e = g.apply(numberForms, e)
	}
	return e
}

func (g generator) value(column string) string {
	for _, c := range columns {
		if c.name == column {
			return pick(g.Rand, c.values)
		}
	}
	return fmt.Sprint(g.IntN(70))
}

func (g generator) condition(column, forms string) string {
	text := strings.ReplaceAll(pick(g.Rand, forms), "@", column)
	for strings.Contains(text, "#") {
		text = strings.Replace(text, "#", g.value(column), 1)
	}
	return strings.ReplaceAll(text, " = null", " is null")
}

func (g generator) query() query {
	const ranges = "@ > #|@ >= #|@ < #|@ <= #|@ between # and #|@ > # and @ < #|@ in (#, #, #)|@ <> #|# < @|# >= @|@ is not null|(@ < # or @ > #)"
	index := append(indexes, []string{"id"})[g.IntN(len(indexes)+1)]
	q := query{naming: pick(g.Rand, "expression|alias|position"), table: pick(g.Rand, "mem.t|ordered.t|ordered.t|mem.t as r|ordered.t as r")}
	var conditions []string
	for len(index) > 1 && g.chance(20) {
		conditions, index = append(conditions, g.condition(index[0], "@ = #|@ = #|@ = #|@ in (#, #)")), index[1:]
	}
	for i, column := range index {
		if g.chance(55 - 35*min(i, 1)) {
			conditions = append(conditions, g.condition(column, ranges))
		}
		switch {
		case i > 0 && g.chance(45):
		case isTime(column) && g.chance(25):
			for field := range strings.SplitSeq(pick(g.Rand, timeFields), ",") {
				q.keys = append(q.keys, field+"("+column+")")
			}
		case i > 0 && g.chance(50), column == "s" && g.chance(80):
			q.keys = append(q.keys, column)
		default:
			if q.keys = append(q.keys, g.key(column)); g.chance(15) {
				q.keys = append(q.keys, pick(g.Rand, column+"|"+g.key(column)))
			}
		}
	}
	if g.chance(10) {
		conditions = append(conditions, "id % 3 <> 0")
	}
	if other := columns[g.IntN(len(columns))].name; g.chance(10) {
		conditions = append(conditions, g.condition(other, ranges))
	}
	q.where = strings.Join(conditions, " and ")
	direction := pick(g.Rand, "asc|desc")
	for range q.keys {
		if g.chance(15) {
			direction = pick(g.Rand, "asc|desc")
		}
		q.directions = append(q.directions, direction)
	}
	if g.chance(40) {
		q.limit, q.offset = 1+g.IntN(30), max(0, g.IntN(12)-6)
		q.nested = q.naming == "alias" && g.chance(70)
	}
	return q
}

func TestGeneratedQueries(t *testing.T) {
	e, g := newEngines(t, gms.Options{IgnoreCost: true}), generator{rand.New(rand.NewPCG(*seed, 0))}
	compared, tried, failures := map[string]bool{}, 0, 0
	for ; len(compared) < *rewrites && failures < 10; tried++ {
		if tried > 20**rewrites {
			t.Fatalf("only %d of %d queries were rewritten", len(compared), tried)
		}
		q := g.query()
		e.decisions = nil
		if _, err := e.with.AnalyzeQuery(e.ctx, q.String()); err != nil || !e.rewritten() {
			continue
		}
		got, err := e.run(e.with, q.String())
		if err == nil {
			err = e.compare(q, got)
		} else if _, without := e.run(e.without, q.String()); without == nil && q.limit == 0 {
			// Under a limit, another of the rows that tie may be the one that fails.
			err = mismatch("only with the rule: " + err.Error())
		}
		switch _, differs := errors.AsType[mismatch](err); {
		case differs:
			failures++
			t.Errorf("%s\n%v", q, err)
		case err == nil && len(got.rows) > 1:
			compared[q.String()] = true
		}
	}
	t.Logf("%d of %d queries were rewritten and gave several rows", len(compared), tried)
}
