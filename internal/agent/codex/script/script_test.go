package script

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Each call is given as its stage, ? unless it is certain, its tool and its argument.
var examples = map[string][]string{
	`const r = await tools.run({cmd: 'ls', "n": 1_000, tty: true, at: here(), ...more}); text(r)`: {`1 run {"cmd":"ls","n":1000,"tty":true}`},
	`await Promise.all([tools.a("x"), tools.b()]); await tools.c(y)`:                              {`1 a "x"`, `1 b null`, `2 c null`},
	`tools.a("\x41\u00e9\u{1F600}\ud83d\ude00\t\"\q\` + "\n" + `z")`:                              {`0 a "Aé😀😀\t\"qz"`},
	"const dir = 'src', n = 2\nconst cmd = `ls ${dir} $HOME \\${x} ${3}`\ntools.a({cmd})":         {`0 a {"cmd":"ls src $HOME ${x} 3"}`},
	"tools.a(String.raw`a\\n\\`b`)":                                                               {"0 a \"a\\\\n\\\\`b\""},
	`const p = ["a", "b"].join("\n") + "c"; tools.a(p)`:                                           {`0 a "a\nbc"`},
	"tools.a(`${`${await tools.b('x')}`}`)":                                                       {`0 a null`, `1 b "x"`},
	`let p = "a"; p += "b"; tools.a(p)`:                                                           {`0 a null`},
	`const p = "a".trim(); const q = "a" ? x : y; tools.a([p, q])`:                                {`0 a [null,null]`},
	`tools.a("a" + b); tools.a("a".repeat(2))`:                                                    {`0 a null`, `0 a null`},

	"// tools.a()\n/* tools.b() */ 'tools.c()'; /tools.d()[/']/.test(x); my.tools.e(); n / 2; tools.f()": {`0 f null`},

	`if (await tools.a()) { tools.b() } else tools.c(); tools.d()`:       {`1 a null`, `1? b null`, `1? c null`, `1 d null`},
	`x ? {} : tools.a(); x && tools.b(); x?.y(tools.c())`:                {`0? a null`, `0? b null`, `0 c null`},
	`try { tools.a() } catch { tools.b() } tools.c()`:                    {`0 a null`, `0? b null`, `0 c null`},
	`function f() { tools.a() } while (x) tools.b(); tools.c()`:          {`0? a null`, `0? b null`, `0 c null`},
	`tools.a(); if (x) exit(); tools.b()`:                                {`0 a null`, `0? b null`},
	`for (const r of await Promise.all([tools.a()])) text(r)`:            {`1 a null`},
	`for (const c of ["x", "y"]) { tools.a(c) } tools.b(c)`:              {`0? a "x"`, `0? a "y"`, `0 b null`},
	`const l = [["n", {c: "x"}]]; l.map(async ([_, o]) => tools.a(o.c))`: {`0? a "x"`},
	`[{c: "x"}, {c: "y"}].map(({c}, i) => tools.a({c}))`:                 {`0? a {"c":"x"}`, `0? a {"c":"y"}`},
	`const c = "x"; found.map(c => tools.a(c))`:                          {`0? a null`},
	`const l = ["x"]; l.push("y"); l.map(c => tools.a(c))`:               {`0? a null`},
	`tools.a({cmd: "never ends`:                                          {`0 a {}`},
}

func TestCalls(t *testing.T) {
	for source, want := range examples {
		var got []string
		for _, c := range Calls(source) {
			argument, _ := json.Marshal(c.Argument)
			got = append(got, fmt.Sprintf("%d%s %s %s", c.Stage, map[bool]string{false: "?"}[c.Certain], c.Tool, argument))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", source, diff)
		}
	}
}

func FuzzCalls(f *testing.F) {
	for source := range examples {
		f.Add(source)
	}
	f.Add(`const a = "12345678";` + strings.Repeat(`const b = a + a; const a = [b, b].join(b);`, 40) + `tools.a(a)`)
	f.Add(`const a = ["12345678"];` + strings.Repeat(`const b = [a, a]; const a = {b, c: b};`, 40) + `tools.a(a)`)
	f.Add(strings.Repeat("tools.a([`${", 1000))
	f.Fuzz(func(t *testing.T, source string) {
		size := 0
		for _, c := range Calls(source) {
			argument, err := json.Marshal(c.Argument)
			if err != nil || !strings.Contains(source, c.Tool) {
				t.Fatalf("%+v: %v", c, err)
			}
			size += len(argument)
		}
		if size > 200*len(source)+50_000 {
			t.Errorf("%d bytes of arguments from %d of script", size, len(source))
		}
	})
}
