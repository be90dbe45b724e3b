package postgres

import (
	"fmt"
	"strings"

	"github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/sortless/sortless/sortprops"
)

// walk calls visit on each node below m, and goes on below those for which it returns true.
func walk(m proto.Message, visit func(*ast.Node) bool) {
	if n, ok := m.(*ast.Node); ok && (n == nil || !visit(n)) {
		return
	}
	m.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.Message() == nil:
		case field.IsList():
			for i := range value.List().Len() {
				walk(value.List().Get(i).Message().Interface(), visit)
			}
		default:
			walk(value.Message().Interface(), visit)
		}
		return true
	})
}

func contains(m proto.Message, matches func(*ast.Node) bool) (found bool) {
	walk(m, func(n *ast.Node) bool { found = found || matches(n); return !found })
	return found
}

// words gives the parts of a qualified name; a * is empty.
func words(parts []*ast.Node) []string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.GetString_().GetSval()
	}
	return texts
}

func lastWord(parts []*ast.Node) string { return parts[len(parts)-1].GetString_().GetSval() }

func isStar(n *ast.Node) bool {
	fields := n.GetColumnRef().GetFields()
	return len(fields) > 0 && fields[len(fields)-1].GetAStar() != nil
}

func deparse(s *ast.SelectStmt) (string, error) {
	return oliphant.Deparse(&ast.ParseResult{Stmts: []*ast.RawStmt{{Stmt: &ast.Node{Node: &ast.Node_SelectStmt{SelectStmt: s}}}}})
}

// template parses a SELECT of our own, and puts a copy of parts[n-1] in place of each $n. Nothing
// that the user wrote passes through its text.
func template(text string, parts ...*ast.Node) *ast.SelectStmt {
	tree, err := oliphant.Parse(text)
	if err != nil {
		panic(fmt.Sprintf("postgres: the template %q does not parse: %v", text, err))
	}
	walk(tree, func(n *ast.Node) bool {
		parameter := n.GetParamRef()
		if parameter != nil {
			n.Node = proto.CloneOf(parts[parameter.Number-1]).Node
		}
		return parameter == nil
	})
	return tree.Stmts[0].Stmt.GetSelectStmt()
}

// fragment is [template] for an expression.
func fragment(text string, parts ...*ast.Node) *ast.Node {
	return template("SELECT "+text, parts...).TargetList[0].GetResTarget().Val
}

func conjuncts(condition *ast.Node) (parts []*ast.Node) {
	if condition == nil {
		return nil
	}
	if condition.GetBoolExpr().GetBoolop() != ast.BoolExprType_AND_EXPR {
		return []*ast.Node{condition}
	}
	for _, argument := range condition.GetBoolExpr().Args {
		parts = append(parts, conjuncts(argument)...)
	}
	return parts
}

// reference names a column with its table, since in ORDER BY an output's alias would win.
func (q *query) reference(name string) *ast.Node {
	return oliphant.MakeColumnRefNode([]*ast.Node{oliphant.MakeStrNode(q.alias), oliphant.MakeStrNode(name)}, 0)
}

func (q *query) sortClause(o sortprops.Ordering) (clause []*ast.Node) {
	for _, key := range o {
		direction, nulls := ast.SortByDir_SORTBY_DEFAULT, ast.SortByNulls_SORTBY_NULLS_DEFAULT
		if key.Descending {
			direction = ast.SortByDir_SORTBY_DESC
		}
		if key.NullsFirst != key.Descending {
			if nulls = ast.SortByNulls_SORTBY_NULLS_LAST; key.NullsFirst {
				nulls = ast.SortByNulls_SORTBY_NULLS_FIRST
			}
		}
		clause = append(clause, oliphant.MakeSortByNode(q.reference(nameOf(key.Expr)), direction, nulls, 0))
	}
	return clause
}

// outputName gives the name that the server gives an item of the select list. known is false for
// the forms whose naming is not written here.
func outputName(target *ast.ResTarget) (name string, known bool) {
	if target.Name != "" {
		return target.Name, true
	}
	switch n := target.Val.Node.(type) {
	case *ast.Node_ColumnRef:
		return lastWord(n.ColumnRef.Fields), true
	case *ast.Node_FuncCall:
		return lastWord(n.FuncCall.Funcname), true
	case *ast.Node_AExpr:
		return "?column?", n.AExpr.Kind != ast.A_Expr_Kind_AEXPR_NULLIF
	case *ast.Node_AConst, *ast.Node_BoolExpr, *ast.Node_NullTest:
		return "?column?", true
	case *ast.Node_TypeCast:
		inner := n.TypeCast.Arg
		for inner.GetTypeCast() != nil {
			inner = inner.GetTypeCast().Arg
		}
		if name, known = outputName(&ast.ResTarget{Val: inner}); name == "?column?" {
			name = lastWord(n.TypeCast.TypeName.Names)
		}
		return name, known
	case *ast.Node_CoalesceExpr:
		return "coalesce", true
	case *ast.Node_MinMaxExpr:
		return strings.ToLower(strings.TrimPrefix(n.MinMaxExpr.Op.String(), "IS_")), true
	}
	return "", false
}
