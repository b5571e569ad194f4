package redact

import (
	"strings"
	"sync"
)

// A tokenFormat is a vendor's prefix and what follows it.
type tokenFormat struct {
	prefixes string // separated by spaces
	length   int    // the least that follows
	marks    string // what may follow besides letters and digits
}

var tokenFormats = []tokenFormat{
	{"sk-", 16, "_-"}, // Anthropic, OpenAI, OpenRouter, DeepSeek
	{"xai- gsk_ pplx- r8_ hf_ api_org_", 30, ""},       // xAI, Groq, Perplexity, Replicate, Hugging Face
	{"nvapi- tvly- pcsk_ lsv2_pt_ lsv2_sk_", 30, "_-"}, // NVIDIA, Tavily, Pinecone, LangSmith
	{"AIza", 30, "_-"},                                     // Google
	{"ya29. GOCSPX-", 20, "_-."},                           // Google OAuth
	{"ABSK bedrock-api-key-", 60, "+/="},                   // Amazon Bedrock
	{"ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", 20, "_"},      // GitHub
	{"glpat- glrt- gldt- glptt- glcbt- gloas-", 16, "_-."}, // GitLab
	{"glft- glsoat- glagent- glimt- glffct-", 16, "_-."},
	{"ATATT3 ATCTT3", 30, "_-="},                                  // Atlassian
	{"xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-", 10, "_-"}, // Slack
	{"sk_live_ sk_test_ rk_live_ rk_test_ whsec_", 16, "_"},       // Stripe
	{"sq0atp- sq0csp-", 20, "_-"},                                 // Square
	{"shpat_ shpca_ shppa_ shpss_", 30, ""},                       // Shopify
	{"npm_ rubygems_ CLOJARS_ AKCp", 30, ""},                      // npm, RubyGems, Clojars, Artifactory
	{"pypi-AgE dckr_pat_", 20, "_-"},                              // PyPI, Docker Hub
	{"dop_v1_ doo_v1_ dor_v1_ sbp_ nfp_ dapi pul-", 30, ""},       // DigitalOcean, Supabase, Netlify, Databricks, Pulumi
	{"sb_secret_ HRKU- sha256~ tskey-", 20, "_-"},                 // Supabase, Heroku, OpenShift, Tailscale
	{"pscale_tkn_ pscale_pw_ pscale_oauth_", 30, "_-.="},          // PlanetScale
	{"fm1r_ fm2_ fo1_", 40, "_-+/="},                              // Fly.io
	{"hvs. hvb. AGE-SECRET-KEY-", 20, "_-"},                       // Vault, age
	{"dp.pt. dp.st. dp.sa. dp.ct. ops_eyJ", 40, "_-.+/="},         // Doppler, 1Password
	{"glsa_ glc_ sntrys_ sntryu_", 30, "_+/="},                    // Grafana, Sentry
	{"NRAK- dt0c01.", 24, "."},                                    // New Relic, Dynatrace
	{"SG. xkeysib-", 40, "_-."},                                   // SendGrid, Brevo
	{"lin_api_ ntn_ figd_ PMAK- sgp_", 30, "_-"},                  // Linear, Notion, Figma, Postman, Sourcegraph
}

// tokensByInitial holds a format for each prefix, under the prefix's first byte.
var tokensByInitial = sync.OnceValue(func() *[256][]tokenFormat {
	var index [256][]tokenFormat
	for _, format := range tokenFormats {
		for prefix := range strings.FieldsSeq(format.prefixes) {
			index[prefix[0]] = append(index[prefix[0]], tokenFormat{prefix, format.length, format.marks})
		}
	}
	return &index
})

// findTokens finds the tokens that a vendor's prefix gives away.
func findTokens(s string) []span {
	var found []span
	index := tokensByInitial()
	for at := 0; at < len(s); at++ {
		if !startsWord(s, at) {
			continue
		}
		for _, format := range index[s[at]] {
			if length := format.match(s[at:]); length > 0 {
				found = append(found, span{at, at + length})
				at += length - 1
				break
			}
		}
	}
	return found
}

// startsWord reports whether a word may start at an index, as it may after %3D in a URL.
func startsWord(s string, at int) bool { return !isAlnum(byteAt(s, at-1)) || byteAt(s, at-3) == '%' }

// match returns the length of the token that s starts with, or zero. f has one prefix.
func (f tokenFormat) match(s string) int {
	body, ok := strings.CutPrefix(s, f.prefixes)
	if !ok {
		return 0
	}
	class := func(c byte) bool { return isAlnum(c) || oneOf(c, f.marks) }
	head := body[:skip(upTo(body, reach), 0, class)]
	phrase := strings.ContainsAny(head, "_-.") && count(head, isDigit)+count(head, isUpper) == 0
	if len(head) < f.length || phrase {
		return 0
	}
	return len(strings.TrimRight(s[:skip(s, len(f.prefixes), class)], "."))
}
