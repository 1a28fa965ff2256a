package source

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"clhost/abi"
)

const (
	// macroTraceEnds is how many of the outermost, and of the innermost, expansions a trace shows.
	macroTraceEnds = 3
	// excerptReach is how many bytes of a long line are shown on each side of the caret.
	excerptReach = 120
	// maxMessage bounds a message, which may quote a name of any length.
	maxMessage = 2000
	tabStop    = 8
)

// report shows a message at p's site, followed by the macros that lead to p.
func (l *Log) report(severity abi.Severity, label string, p Pos, message string) {
	if len(message) > maxMessage {
		message = message[:maxMessage] + "..."
	}
	var trace []Pos
	for ; p.InMacro(); p = l.Files.expansionOf(p).use {
		trace = append(trace, p)
	}
	l.show(severity, label, p, message)
	slices.Reverse(trace)
	for i, p := range trace {
		switch {
		case i < macroTraceEnds || i >= len(trace)-macroTraceEnds:
			e := l.Files.expansionOf(p)
			_, definition := l.Files.textAround(e.definition)
			name := definition[:min(wordLength(definition), maxMessage)]
			l.show(abi.Note, "note", e.definition+p-e.base, "expanded from macro '"+name+"'")
		case i == macroTraceEnds:
			l.show(abi.Note, "note", NoPos, "(skipping "+count(len(trace)-2*macroTraceEnds, "expansion")+" in backtrace)")
		}
	}
}

// show records one message about a place in a file.
func (l *Log) show(severity abi.Severity, label string, p Pos, message string) {
	message = string(appendPrintable(nil, message, 0))
	d := abi.Diagnostic{Severity: severity, Message: message}
	if p == NoPos {
		l.write(label, ": ", message, "\n")
	} else {
		at := l.Files.Position(p)
		before, after := l.Files.textAround(p)
		d.File, d.Line, d.Column = at.File, at.Line, at.Column
		d.Length = uint32(max(1, wordLength(after)))
		if severity != abi.Note {
			l.writeIncludeTrace(l.Files.inclusionOf(p).from)
		}
		l.writeFileAndLine(at)
		l.write(strconv.Itoa(int(at.Column)), ": ", label, ": ", message, "\n")
		l.writeExcerpt(before[len(before)-int(at.Column-1):], after)
	}
	l.diagnostics = append(l.diagnostics, d)
}

func (l *Log) write(parts ...string) {
	for _, part := range parts {
		l.text = append(l.text, part...)
	}
}

func (l *Log) writeFileAndLine(at Position) {
	l.text = appendPrintable(l.text, at.File[:min(len(at.File), maxMessage)], 0)
	l.write(":", strconv.FormatUint(uint64(at.Line), 10), ":")
}

// writeIncludeTrace names the #include at from and those around it, unless the last trace did.
func (l *Log) writeIncludeTrace(from Pos) {
	if from == l.lastIncluder {
		return
	}
	l.lastIncluder = from
	var trace []Pos
	for ; from != NoPos; from = l.Files.inclusionOf(from).from {
		trace = append(trace, from)
	}
	for _, p := range slices.Backward(trace) {
		l.write("In file included from ")
		l.writeFileAndLine(l.Files.Position(p))
		l.write("\n")
	}
}

// writeExcerpt shows a line, with a caret under the start of after.
func (l *Log) writeExcerpt(before, after string) {
	if len(before) > excerptReach {
		before = "..." + before[len(before)-excerptReach:]
	}
	if end := strings.IndexByte(after, '\n'); end >= 0 {
		after = strings.TrimSuffix(after[:end], "\r")
	}
	if len(after) > excerptReach {
		after = after[:excerptReach] + "..."
	}
	line := appendPrintable(nil, before, 0)
	column := utf8.RuneCount(line)
	l.write(string(appendPrintable(line, after, column)), "\n", strings.Repeat(" ", column), "^\n")
}

// appendPrintable appends text, which starts at column, with tabs as spaces and
// with control characters and bytes that are not UTF-8 in hexadecimal, so that
// the log is always valid text and cannot drive a terminal.
func appendPrintable(out []byte, text string, column int) []byte {
	const hex = "0123456789ABCDEF"
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		width := 1
		switch {
		case r == '\t':
			width = tabStop - column%tabStop
			out = append(out, "        "[:width]...)
		case r < ' ' || r >= 0x7f && r < 0xa0 || r == utf8.RuneError && size == 1:
			size, width = 1, 4
			out = append(out, '<', hex[text[0]>>4], hex[text[0]&15], '>')
		default:
			out = append(out, text[:size]...)
		}
		text, column = text[size:], column+width
	}
	return out
}

// wordLength returns the length of the identifier or integer that text starts with.
func wordLength(text string) int {
	for i := range len(text) {
		c := text[i]
		if letter := c | 0x20; c != '_' && c != '$' && c < utf8.RuneSelf && (c < '0' || c > '9') && (letter < 'a' || letter > 'z') {
			return i
		}
	}
	return len(text)
}
