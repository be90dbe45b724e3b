package sql

import (
	"errors"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
	"github.com/sqlc-dev/oliphant/parser"
)

// parse gives the one statement of the text.
func (b *binder) parse() *ast.Node {
	b.checkText()
	tree, err := parser.ParseToTree(b.text)
	switch {
	case err != nil:
		panic(b.syntaxError(err))
	case len(tree.Stmts) == 0:
		panic(b.fail(Syntax, nowhere, "the query is empty"))
	case len(tree.Stmts) > 1:
		at, _ := b.firstToken(tree.Stmts[1].StmtLocation)
		panic(b.unsupported(at, "a second statement"))
	}
	statement := tree.Stmts[0]
	if statement.Stmt.GetSelectStmt() == nil {
		at, word := b.firstToken(statement.StmtLocation)
		if isWord(word, "with") {
			word = "a statement that changes data"
		} else {
			word = strings.ToUpper(word)
		}
		panic(b.unsupported(at, word).hint("only queries are run"))
	}
	return statement.Stmt
}

func (b *binder) firstToken(from position) (position, string) {
	for at, token := range b.tokens(from) {
		return at, token
	}
	return from, ""
}

// syntaxError places an error of the parser. For a mistake in a subquery the parser blames the
// subquery's first word, so that is parsed again on its own.
func (b *binder) syntaxError(err error) *Error {
	const attempts = 16
	at := offsetOf(err, b.text)
	for range attempts {
		if _, word := b.firstToken(at); at <= 0 || !startsQuery(word) || !strings.HasSuffix(strings.TrimSpace(b.text[:at]), "(") {
			break
		}
		rest := b.text[at:]
		_, inner := parser.ParseToTree(rest)
		offset := offsetOf(inner, rest)
		if offset <= 0 {
			break
		}
		if _, cut := parser.ParseToTree(rest[:offset]); cut == nil && strings.HasPrefix(rest[offset:], ")") {
			break
		}
		at, err = at+offset, inner
	}
	const longest = 200
	return b.fail(Syntax, at, "%.*s", longest, err.Error())
}

// offsetOf gives the place in text of an error of the parser, which counts characters from 1.
func offsetOf(err error, text string) position {
	failure, ok := errors.AsType[*parser.Error](err)
	if !ok || failure.Cursorpos == 0 {
		return nowhere
	}
	left := failure.Cursorpos
	for at := range text {
		if left--; left == 0 {
			return position(at)
		}
	}
	return position(len(text))
}

// place gives the position of any node. It uses reflection, so it is for errors only.
func place(n *ast.Node) position {
	switch n := n.GetNode().(type) {
	case nil:
		return nowhere
	case *ast.Node_SelectStmt:
		return placeOfQuery(n.SelectStmt)
	case *ast.Node_RangeSubselect:
		return place(n.RangeSubselect.Subquery)
	case *ast.Node_RangeFunction:
		return place(n.RangeFunction.Functions[0])
	case *ast.Node_JoinExpr:
		return place(n.JoinExpr.Rarg)
	case *ast.Node_List:
		if len(n.List.Items) > 0 {
			return place(n.List.Items[0])
		}
	case *ast.Node_AIndirection:
		return place(n.AIndirection.Arg)
	case *ast.Node_SortBy:
		return place(n.SortBy.Node)
	case *ast.Node_TypeCast:
		if n.TypeCast.Location == nowhere {
			return n.TypeCast.TypeName.Location
		}
	}
	message := n.ProtoReflect()
	inner := message.Get(message.WhichOneof(message.Descriptor().Oneofs().Get(0))).Message().Interface()
	if located, ok := inner.(interface{ GetLocation() int32 }); ok {
		return located.GetLocation()
	}
	return nowhere
}

func placeOfQuery(s *ast.SelectStmt) position {
	for s.Larg != nil {
		s = s.Larg
	}
	for _, list := range [...][]*ast.Node{s.TargetList, s.ValuesLists, s.FromClause} {
		if len(list) > 0 && place(list[0]) != nowhere {
			return place(list[0])
		}
	}
	return nowhere
}

// refuse is the error for a kind of node that the binder does not know.
func (b *binder) refuse(n *ast.Node) *Error {
	at := place(n)
	switch n.GetNode().(type) {
	case *ast.Node_RowExpr:
		return b.unsupported(at, "a row outside a comparison")
	case *ast.Node_AIndirection:
		return b.unsupported(at, "a subscript or field selection")
	case *ast.Node_NamedArgExpr:
		return b.unsupported(at, "a named argument")
	case *ast.Node_GroupingSet:
		return b.unsupported(at, "grouping by ROLLUP, CUBE or GROUPING SETS")
	case *ast.Node_RangeFunction:
		return b.unsupported(at, "a function in FROM")
	case *ast.Node_RangeTableSample:
		return b.unsupported(at, "TABLESAMPLE")
	case *ast.Node_JsonIsPredicate:
		return b.unsupported(at, "IS JSON")
	case *ast.Node_XmlExpr:
		return b.unsupported(at, "XML")
	}
	if _, word := b.firstToken(at); at != nowhere {
		return b.unsupported(at, strings.ToUpper(word))
	}
	return b.unsupported(at, "this form of JSON or XML")
}

// builtinName gives the name of a function, operator, type or collation, which may be in pg_catalog.
func (b *binder) builtinName(parts []*ast.Node, at position) string {
	if len(parts) > 2 || len(parts) == 2 && word(parts[0]) != "pg_catalog" {
		panic(b.unsupported(at, "a name with a schema"))
	}
	return word(parts[len(parts)-1])
}

// word gives the text of a node that is a name.
func word(n *ast.Node) string { return n.GetString_().GetSval() }
