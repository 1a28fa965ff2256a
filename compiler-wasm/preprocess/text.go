package preprocess

import (
	"bytes"
	"math/bits"
	"strings"

	"clhost/compiler-wasm/source"
)

// padding ends every text, so that a scanner needs to look for the end only
// at a newline, even after a final backslash.
const padding = "\n\n"

const byteOrderMark = "\xef\xbb\xbf"

// decode makes a file as it was saved ready for the scanner. The #include at from asked for it.
func (p *preprocessor) decode(name string, data []byte, from source.Pos) *file {
	if len(data) > MaxSourceBytes {
		p.exceeded(from, "source size", MaxSourceBytes>>20, "MiB")
		data = nil
	} else if isUTF16(data) {
		p.log.Fatal(from, "'"+name+"' is encoded as UTF-16, which is not supported; save it as UTF-8")
		data = nil
	}
	// Applications count a string's NUL in its length, and DOS ends files with Ctrl-Z.
	data = bytes.TrimRight(bytes.TrimPrefix(data, []byte(byteOrderMark)), "\x00\x1a")
	if bytes.IndexByte(data, '\n') < 0 {
		data = bytes.ReplaceAll(data, []byte{'\r'}, []byte{'\n'})
	}
	text := string(data) + padding
	if needsRewriting(text) {
		text = moveSplices(replaceTrigraphs(text))
	}
	return newFile(name, text)
}

func isUTF16(data []byte) bool {
	if len(data) < 4 {
		return false
	}
	mark := string(data[:2])
	return mark == "\xff\xfe" || mark == "\xfe\xff" ||
		data[0] != 0 && data[1] == 0 && data[2] != 0 && data[3] == 0 ||
		data[0] == 0 && data[1] != 0 && data[2] == 0 && data[3] != 0
}

// needsRewriting reports whether text has a trigraph, or a splice that may lie inside a token.
func needsRewriting(text string) bool {
	for i := find(text, 0, '\\', '?', '?'); i < len(text); i = find(text, i+1, '\\', '?', '?') {
		if trigraph(text, i) != 0 {
			return true
		}
		if end := afterSplice(text, i); end > i && i > 0 && !separates(text[i-1]) && !separates(text[end]) {
			return true
		}
	}
	return false
}

// trigraph returns the character that the trigraph at i stands for, or 0.
func trigraph(text string, i int) byte {
	if text[i] == '?' && text[i+1] == '?' {
		if n := strings.IndexByte(`=/'()!<>-`, text[i+2]); n >= 0 {
			return `#\^[]|{}~`[n]
		}
	}
	return 0
}

func replaceTrigraphs(text string) string {
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if c := trigraph(text, i); c != 0 {
			out = append(out, c)
			i += 2
		} else {
			out = append(out, text[i])
		}
	}
	return string(out)
}

// moveSplices moves each backslash-newline inside a token to after it. That
// keeps the meaning and the later line numbers, and spares the scanner the case.
func moveSplices(text string) string {
	out := make([]byte, 0, len(text))
	held := 0
	for i := 0; i < len(text); {
		if end := afterSplice(text, i); end > i {
			held, i = held+1, end
			continue
		}
		if len(out) == 0 || separates(out[len(out)-1]) || separates(text[i]) {
			for ; held > 0; held-- {
				out = append(out, "\\\n"...)
			}
		}
		out = append(out, text[i])
		i++
	}
	return string(out) + padding
}

// separates reports whether c is never part of a longer token, literals aside.
func separates(c byte) bool { return c <= ' ' || single[c] != 0 }

// afterSplice returns the end of the backslash-newline at i, or i if there is none.
// As in clang, blanks may stand between the two.
func afterSplice(text string, i int) int {
	if text[i] != '\\' {
		return i
	}
	end := i + 1
	for text[end] == ' ' || text[end] == '\t' || text[end] == '\r' {
		end++
	}
	if text[end] != '\n' {
		return i
	}
	return end + 1
}

// endsInSplice reports whether the newline at i belongs to a splice.
func endsInSplice(text string, i int) bool {
	for i--; i >= 0 && (text[i] == ' ' || text[i] == '\t' || text[i] == '\r'); {
		i--
	}
	return i >= 0 && text[i] == '\\'
}

// find returns the index of the first a, b or c from i on, or len(text). It reads eight bytes at a time.
func find(text string, i int, a, b, c byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	as, bs, cs := uint64(a)*ones, uint64(b)*ones, uint64(c)*ones
	for ; i+8 <= len(text); i += 8 {
		s := text[i : i+8]
		word := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
			uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
		x, y, z := word^as, word^bs, word^cs
		if zeros := ((x-ones)&^x | (y-ones)&^y | (z-ones)&^z) & highs; zeros != 0 {
			return i + bits.TrailingZeros64(zeros)>>3
		}
	}
	for i < len(text) && text[i] != a && text[i] != b && text[i] != c {
		i++
	}
	return i
}
