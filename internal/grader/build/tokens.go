package build

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/lazyregexp"
)

// minTokens is the size of a program below which people write the same by chance.
const minTokens = 50

const (
	quoted      = `"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`
	plainTokens = quoted + `|[\pL\pN_$]+|\S`
)

// The first group of each is what does not count: a comment, an import, or a line's continuation.
var (
	cToken = lazyregexp.New(`(?s)(//[^\n]*|/\*.*?\*/|#[ \t]*include[^\n]*|` +
		`\b(?:using\s+namespace|import|package)\s+[\w.*\s]+;|\\\n)|` + plainTokens)
	pythonToken = lazyregexp.New(
		`(?s)(#[^\n]*|\b(?:from[ \t]+[\w.]+[ \t]+)?import\b[^\n;]*|\\\n|""".*?"""|'''.*?''')|` +
			`\n[ \t]*|` + plainTokens,
	)
)

var keywords = strings.Fields(
	`and auto bool boolean break case catch char class const continue def default del do
	double elif else except False false final float for goto if in int is lambda long new None not null or pass
	private public return short signed sizeof static struct switch this throw True true try typedef unsigned
	void while with yield`,
)

// Fingerprint is equal for two programs that have the same tokens in the same order, apart from
// comments, imports, layout and a consistent change of names. It is "" for a short program.
func (f Files) Fingerprint(start string) string {
	// The other files come in the order of their size, since they may have been renamed too.
	others := slices.DeleteFunc(f.names(), func(name string) bool { return name == start })
	var parts [][]string
	for _, name := range append([]string{start}, others...) {
		parts = append(parts, tokensOf(name, string(f[name])))
	}
	slices.SortStableFunc(parts[1:], func(a, b []string) int { return len(a) - len(b) })
	tokens := slices.Concat(parts...)
	if len(tokens) < minTokens {
		return ""
	}
	digest := sha256.New()
	names := map[string]int{} // in the order in which they first come
	for _, token := range tokens {
		if !isName(token) {
			fmt.Fprintf(digest, "%q", token)
			continue
		}
		if names[token] == 0 {
			names[token] = len(names) + 1
		}
		fmt.Fprint(digest, "#", names[token])
	}
	return string(digest.Sum(nil))
}

func isName(token string) bool {
	first := []rune(token)[0]
	return (unicode.IsLetter(first) || first == '_' || first == '$') && !slices.Contains(keywords, token)
}

func tokensOf(name, source string) (tokens []string) {
	isPython := files.HasExtension(WithoutTxt(name), ".py")
	pattern := cToken()
	if isPython {
		pattern = pythonToken()
	}
	source = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source)
	for _, match := range pattern.FindAllStringSubmatch(source, -1) {
		if match[1] == "" {
			tokens = append(tokens, match[0])
		}
	}
	if isPython {
		return withBlocks(tokens)
	}
	return tokens
}

// withBlocks replaces Python's line ends by tokens that open and close its blocks.
func withBlocks(tokens []string) (replaced []string) {
	indents := []int{1}
	brackets := 0
	for i, token := range tokens {
		switch {
		case token[0] != '\n':
			brackets += strings.Count("([{", token) - strings.Count(")]}", token)
			replaced = append(replaced, token)
		case brackets > 0 || i+1 == len(tokens) || tokens[i+1][0] == '\n':
		case len(token) > indents[len(indents)-1]:
			indents = append(indents, len(token))
			replaced = append(replaced, "{")
		default:
			for len(token) < indents[len(indents)-1] {
				indents = indents[:len(indents)-1]
				replaced = append(replaced, "}")
			}
		}
	}
	return replaced
}
