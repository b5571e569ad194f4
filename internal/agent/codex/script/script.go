// Package script finds the tool calls in the JavaScript that Codex's models write in code
// mode. It runs nothing, and takes time and memory in proportion to the script's length.
package script

// Call is a call of tools.NAME.
type Call struct {
	Tool string
	// Argument is a value as encoding/json gives them, or nil if it is no literal. An
	// object lacks the members that are none.
	Argument any
	// Certain says that the call is made unless the script throws first. It is not
	// in a branch, a loop or a function.
	Certain bool
	// Stage counts the awaits up to the call. Calls of one stage run side by side.
	Stage int
}

// Calls returns the calls in source, in the order in which they are written. One in a
// loop over a list of literals is given for each of those.
func Calls(source string) []Call {
	r := reader{
		evaluator: evaluator{tokens: tokenize(source), constants: map[string]constant{}, budget: 16*len(source) + 4096},
		levels:    []level{{}},
	}
	for i := range r.tokens {
		r.read(i)
	}
	return r.calls
}

type reader struct {
	evaluator
	levels  []level // one for the script, and one for each open bracket
	stage   int
	mayExit bool
	calls   []Call
}

type level struct {
	guarded bool // the brackets lie in a branch, a loop or a function
	// branched says that one of those has begun in the present statement or element.
	branched bool
	block    bool
	loop     *loop // the innermost, if it is over a list of literals
	outer    *loop // what loop is again after the present statement
}

// loop gives each item of a list to the name, or the list of names, at the token names.
type loop struct {
	items []any
	cost  int
	names int
}

func (r *reader) read(i int) {
	t, before, here := r.tokens[i], r.at(i-1), &r.levels[len(r.levels)-1]
	if t.is("push") && before.is(".") {
		delete(r.constants, r.at(i-2).text)
	}
	if t.kind > word || t.kind == word && before.is(".") {
		return
	}
	switch t.text {
	case "(", "[", "{":
		inner := level{guarded: here.guarded || here.branched, loop: here.loop, outer: here.loop}
		inner.block = t.is("{") && (before.is(")") || before.is("else") || before.is("catch"))
		// A condition, and the list of a loop, are worked out before the branch.
		if before.is("if") {
			here.branched = true
		} else if before.is("for") || before.is("await") && r.at(i-2).is("for") {
			here.branched, here.loop = true, r.forLoop(i)
		}
		r.levels = append(r.levels, inner)
	case ")", "]", "}":
		block := here.block
		r.levels = r.levels[:max(len(r.levels)-1, 1)]
		if block {
			r.levels[len(r.levels)-1].endStatement()
		}
	case ";", ",":
		here.endStatement()
	case "=>":
		here.branched, here.loop = true, r.callback(i)
	case "else", "while", "do", "switch", "catch", "function", "?", "&&", "||", "??":
		here.branched = true
	case "exit", "throw":
		r.mayExit = r.mayExit || t.is("throw") || r.at(i+1).is("(")
	case "await":
		r.stage++
	case "const", "let", "var":
		here.endStatement()
		r.declare(i)
	case "tools":
		if r.at(i+1).is(".") && r.at(i+2).kind == word && r.at(i+3).is("(") {
			r.call(i+2, here)
		}
	}
}

func (l *level) endStatement() { l.branched, l.loop = false, l.outer }

// declare notes a constant. A variable may change, so it has no value here.
func (r *reader) declare(i int) {
	name := r.at(i + 1).text
	r.bind(i+1, constant{})
	if !r.at(i).is("const") || !r.at(i+2).is("=") {
		return
	}
	had := r.budget
	value, next := r.sum(i + 3)
	if after := r.at(next); after.kind == word || after.text == "" || after.is(";") || after.is(",") {
		r.constants[name] = constant{value, had - r.budget}
	}
}

// forLoop reads "for (const NAMES of LIST)" from its bracket.
func (r *reader) forLoop(i int) *loop {
	names := i + 2
	of := max(names, r.at(names).end) + 1
	if !r.at(of).is("of") {
		return nil
	}
	return r.loopOver(of+1, r.at(i).end, names)
}

// callback reads "LIST.map(NAMES =>" from its arrow.
func (r *reader) callback(arrow int) *loop {
	names := arrow - 1
	first := r.opener(names)
	if first != names {
		names = first + 1
	}
	r.bind(names, constant{})
	if r.at(first - 1).is("async") {
		first--
	}
	if !r.at(first-1).is("(") || !r.at(first-2).is("map") || !r.at(first-3).is(".") {
		return nil
	}
	return r.loopOver(r.opener(first-4), first-3, names)
}

// opener returns the bracket that the token at i closes, or else i.
func (r *reader) opener(i int) int {
	if r.at(i).is(")") || r.at(i).is("]") {
		for j := i - 1; j >= 0 && r.spend(1); j-- {
			if r.tokens[j].end == i {
				return j
			}
		}
	}
	return i
}

func (r *reader) loopOver(from, to, names int) *loop {
	var list any
	had := r.budget
	switch t := r.at(from); {
	case r.at(from - 1).is("."):
	case t.is("[") && t.end == to-1:
		list = r.list(from)
	case t.kind == word && from == to-1:
		list = r.named(t.text)
	}
	r.bind(names, constant{})
	if items, ok := list.([]any); ok && len(items) > 0 {
		return &loop{items, (had - r.budget) / len(items), names}
	}
	return nil
}

// bind gives a value to the name at i, or its parts to the names in the brackets there.
func (r *reader) bind(i int, to constant) {
	t := r.at(i)
	if t.kind == word {
		r.constants[t.text] = to
		return
	}
	list, _ := to.value.([]any)
	object, _ := to.value.(map[string]any)
	for from, end := range r.elements(i) {
		part := constant{cost: to.cost}
		if t.is("{") {
			part.value = object[r.at(from).text]
		} else if len(list) > 0 {
			part.value, list = list[0], list[1:]
		}
		if end == from+1 {
			r.constants[r.at(from).text] = part
		}
	}
}

// call adds the call whose name is at i.
func (r *reader) call(i int, in *level) {
	c := Call{Tool: r.at(i).text, Certain: !in.guarded && !in.branched && !r.mayExit, Stage: r.stage}
	if in.loop != nil {
		each := r.eachCall(c, i+1, in.loop)
		if len(each) > 0 {
			r.calls = append(r.calls, each...)
			return
		}
	}
	c.Argument = r.argument(i + 1)
	r.calls = append(r.calls, c)
}

// eachCall returns c for each item of a loop, or nothing if that takes too much.
func (r *reader) eachCall(c Call, open int, l *loop) (calls []Call) {
	const mostItems = 32
	if len(l.items) > mostItems {
		return nil
	}
	defer r.bind(l.names, constant{})
	for _, item := range l.items {
		r.bind(l.names, constant{item, l.cost})
		c.Argument = r.argument(open)
		calls = append(calls, c)
		if !r.spend(len(c.Tool)) {
			return nil
		}
	}
	return calls
}

func (r *reader) argument(open int) any {
	for from, to := range r.elements(open) {
		return r.whole(from, to)
	}
	return nil
}
