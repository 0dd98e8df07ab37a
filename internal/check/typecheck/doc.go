// Package typecheck resolves names and types, and turns function bodies into typed trees.
//
// Declarations are resolved on first use, so their order never matters. A generic body is checked
// once with its type parameters opaque, for its errors, and again for each instance, for its tree.
// Library code is checked only where it is reached. An expression with an error becomes a node of
// the invalid type, which suits every context, so that errors do not cascade.
//
// # Three receivers
//
// Each embeds the one before, and a method takes the smallest that it needs.
//
//	Checker  the whole program                                   checker.go
//	env      a file, a type and type arguments; where to report  scope.go
//	body     one function, lambda or constant, with its locals   body.go
//
// # Where to start
//
// New collects the declarations. CheckUserCode then gives each function of the user's to typeCheck
// (decl_func_instance.go), which goes on through body.statement (stmt.go) and body.expr (expr.go).
// The later stages ask for anything more through provider.go.
//
// # The files
//
// A file's name starts with its family, and the file that has just that name is the way in.
//
//	scope       what a name stands for, and which names may be declared
//	decl        declarations: collecting them, then types, functions, interfaces and statics
//	type        written types, type parameters, inference and default values
//	expr        names, members, literals, operators, places, lambdas and text
//	call        overloads, arguments, type arguments and receivers
//	convert     `T(e)`, the adaptations that need none, and the checks of contracts
//	stmt        statements
//	match, try  patterns and arms; failures and their handlers
//	unit        units, quantities and durations
//	foreign     C types, and calls to and from C
//	register    register types, and their transactions on the bus
//	hardware    endpoints, bindings, grants and predicates
//	interrupt   handlers, their entries and critical sections
//	concurrent  tasks, threads, channels and atomics
//	testing     `test` declarations, and the functions of `testing`
//	cache       the records that spare a later build the check of a function
//	editor      references, completion, hovers, and checking again after an edit
//
// All of them use nodes.go to build trees, syntax.go to recognise forms, report.go for diagnostics,
// and limits.go. entry_points.go has `main` and the other places where execution starts.
//
// What needs no checker lies in the packages below this one: fold computes with constants, contract
// decides contracts, coverage tracks arms and cases, and formats judges format strings.
package typecheck
