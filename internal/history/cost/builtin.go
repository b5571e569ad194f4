package cost

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// tableJSON is written by "make prices". Its licence is in table.LICENSE.
//
//go:embed table.json
var tableJSON []byte

// builtin is decoded at its first use, since most runs of the program are hooks that need no price.
var builtin = sync.OnceValue(decode)

func decode() *catalog {
	var c catalog
	if err := json.Unmarshal(tableJSON, &c); err != nil {
		panic("decode the built-in prices: " + err.Error())
	}
	return &c
}

// Origin says where the built-in prices come from.
type Origin struct {
	Source, Version string
	Date            string // when that version was published, as YYYY-MM-DD
}

// Builtin returns the origin of the built-in prices.
func Builtin() Origin { return builtin().Origin }

type catalog struct {
	Origin
	Providers []provider
}

type provider struct {
	ID     string
	Names  rule     // its other names
	Owns   rule     // the models that are its own when no provider is named
	Also   []string // the providers whose models it sells at their prices
	Models []listing
}

type listing struct {
	ID     string
	Match  rule
	Rates  []rate
	Speeds map[string][]rate
}

// bedrockName matches such as us.anthropic.claude-opus-5, alone or at the end of an ARN.
var bedrockName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(arn:aws.*/)?[a-z-]+\.[a-z]`) })

// find returns the listing for a name in lower case, or nil. A transcript has
// only the name, so its form must tell who sold the model.
func (c *catalog) find(name string) *listing {
	var found []*listing
	prefix, rest, prefixed := strings.Cut(name, "/")
	if prefixed {
		found = append(found, c.soldBy(prefix, rest))
	}
	if bedrockName().MatchString(name) {
		found = append(found, c.soldBy("aws", name[strings.LastIndex(name, "/")+1:]))
	}
	if _, model, isPath := strings.Cut("/"+name, "/models/"); isPath {
		found = append(found, c.soldBy("google", model))
	} else if strings.Index(name, "@") > 0 {
		found = append(found, c.soldBy("google", name))
	}
	found = append(found, c.listed(c.provider(func(p provider) bool { return p.Owns.matches(name) }), name))
	if dashed := strings.ReplaceAll(name, ".", "-"); dashed != name { // resellers write Anthropic's versions with a dot
		if maker := c.withID("anthropic"); maker.Owns.matches(name) {
			found = append(found, c.listed(maker, dashed))
		}
	}
	if prefixed {
		found = append(found, c.soldBy("openrouter", name))
	}
	return cmp.Or(found...)
}

// soldBy returns the listing of the provider that is called seller.
func (c *catalog) soldBy(seller, name string) *listing {
	return c.listed(cmp.Or(c.withID(seller), c.provider(func(p provider) bool { return p.Names.matches(seller) })), name)
}

func (c *catalog) withID(id string) *provider {
	return c.provider(func(p provider) bool { return p.ID == id })
}

func (c *catalog) provider(is func(provider) bool) *provider {
	if i := slices.IndexFunc(c.Providers, is); i >= 0 {
		return &c.Providers[i]
	}
	return nil
}

var compactDate = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-(20\d\d)([01]\d)([0-3]\d)(-|:|$)`) })

// listed returns p's listing for name, in which a date may lack its dashes.
func (c *catalog) listed(p *provider, name string) *listing {
	if p == nil {
		return nil
	}
	for _, spelling := range []string{name, compactDate().ReplaceAllString(name, "-$1-$2-$3$4")} {
		for _, id := range append([]string{p.ID}, p.Also...) {
			models := c.withID(id).Models
			if i := slices.IndexFunc(models, func(l listing) bool { return l.Match.matches(spelling) }); i >= 0 {
				return &models[i]
			}
		}
	}
	return nil
}

// rule tests a name in lower case. One field is set; with none, it matches nothing.
type rule struct {
	Or, And          []rule
	Not              *rule
	Regex            *regexp.Regexp
	Equals, Contains string
	StartsWith       string `json:"starts_with"`
	EndsWith         string `json:"ends_with"`
}

func (r rule) matches(name string) bool {
	switch {
	case r.Equals != "":
		return name == r.Equals
	case r.StartsWith != "":
		return strings.HasPrefix(name, r.StartsWith)
	case r.EndsWith != "":
		return strings.HasSuffix(name, r.EndsWith)
	case r.Contains != "":
		return strings.Contains(name, r.Contains)
	case r.Regex != nil:
		return r.Regex.MatchString(name)
	case r.Not != nil:
		return !r.Not.matches(name)
	case r.And != nil:
		return !slices.ContainsFunc(r.And, func(each rule) bool { return !each.matches(name) })
	}
	return slices.ContainsFunc(r.Or, func(each rule) bool { return each.matches(name) })
}
