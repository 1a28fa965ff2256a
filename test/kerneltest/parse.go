package kerneltest

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"clhost/host/cl"
)

// A fileTest is what a file's first comment asks for.
type fileTest struct {
	options  string
	requires []string
	errors   []string
	launches []*fileLaunch
}

type fileLaunch struct {
	line   int
	kernel string
	Range
	args   []fileArg
	prints string
}

// A fileArg is a fixed value for Program.Launch, or memory: a buffer or an image.
type fileArg struct {
	line     int
	fixed    any
	initial  []byte
	expected values
	image    *Image
}

// garbage fills output buffers.
const garbage = 0xcd

var (
	headerPattern = regexp.MustCompile(`(?s)^(.*?)/\*\s*test\b(.*?)\*/`)
	remarkPattern = regexp.MustCompile(`(^|\s)#(\s.*)?$`)
	keywords      = strings.Fields("options requires error launch prints arg in out inout local null sampler image")
)

func parseFile(source string) (*fileTest, error) {
	m := headerPattern.FindStringSubmatch(source)
	if m == nil {
		return nil, errors.New(`1: no comment starts with "test"`)
	}
	type directive struct {
		line          int
		keyword, text string
	}
	var directives []directive
	for i, line := range strings.Split(m[2], "\n") {
		line = strings.TrimSpace(remarkPattern.ReplaceAllString(line, ""))
		number := 1 + strings.Count(m[1], "\n") + i
		switch keyword, text := firstWord(line); {
		case slices.Contains(keywords, keyword):
			directives = append(directives, directive{number, keyword, text})
		case len(directives) > 0:
			directives[len(directives)-1].text += " " + line
		case line != "":
			return nil, fmt.Errorf("%d: %s is no keyword", number, keyword)
		}
	}
	f := &fileTest{}
	for _, d := range directives {
		if err := f.add(d.line, d.keyword, strings.TrimSpace(d.text)); err != nil {
			return nil, fmt.Errorf("%d: %w", d.line, err)
		}
	}
	if len(f.launches)+len(f.errors) == 0 {
		return nil, errors.New("1: the test has no launch and expects no error")
	}
	return f, nil
}

func firstWord(text string) (word, rest string) {
	if i := strings.IndexAny(text, " \t"); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

func (f *fileTest) add(line int, keyword, text string) error {
	switch keyword {
	case "options":
		f.options += " " + text
	case "requires":
		f.requires = append(f.requires, strings.Fields(text)...)
	case "error":
		f.errors = append(f.errors, text)
	case "launch":
		l, err := parseLaunch(text)
		l.line, f.launches = line, append(f.launches, l)
		return err
	default:
		if len(f.launches) == 0 {
			return fmt.Errorf("%s comes before any launch", keyword)
		}
		l := f.launches[len(f.launches)-1]
		if keyword == "prints" {
			printed, err := strconv.Unquote(text)
			l.prints += printed
			return err
		}
		arg, err := parseArg(keyword, text)
		arg.line = line
		l.args = append(l.args, arg)
		return err
	}
	return nil
}

func parseLaunch(text string) (l *fileLaunch, err error) {
	l = &fileLaunch{}
	l.kernel, text = firstWord(text)
	words := append([]string{"global"}, strings.Fields(strings.TrimPrefix(text, "global"))...)
	for pair := range slices.Chunk(words, 2) {
		sizes := map[string]*[]uint64{"global": &l.Global, "local": &l.Local, "offset": &l.Offset}[pair[0]]
		if sizes == nil || len(pair) < 2 {
			return l, errors.New("want launch KERNEL SIZE [local SIZE] [offset SIZE]")
		}
		if *sizes, err = parseSizes(pair[1]); err != nil {
			break
		}
	}
	return l, err
}

func parseSizes(text string) (sizes []uint64, err error) {
	for word := range strings.SplitSeq(text, "x") {
		n, err := strconv.ParseUint(word, 10, 64)
		if err != nil {
			return nil, err
		}
		sizes = append(sizes, n)
	}
	return sizes, nil
}

func parseArg(keyword, text string) (fileArg, error) {
	switch keyword {
	case "null":
		return fileArg{}, nil
	case "local":
		size, err := strconv.ParseUint(text, 0, 32)
		return fileArg{fixed: Local(size)}, err
	case "sampler":
		s, err := parseSampler(text)
		return fileArg{fixed: s}, err
	case "image":
		return parseImage(text)
	}
	before, after, changes := strings.Cut(text, "=>")
	if changes != (keyword == "out" || keyword == "inout") {
		return fileArg{}, errors.New("=> belongs in out and inout lines, and only there")
	}
	initial, t, err := parseValues(before, scalarType{})
	arg := fileArg{initial: initial.bytes(), expected: initial}
	switch {
	case err != nil:
	case keyword == "arg":
		arg = fileArg{fixed: Value(arg.initial)}
	case changes:
		if arg.expected, _, err = parseValues(after, t); keyword == "out" {
			arg.initial = bytes.Repeat([]byte{garbage}, len(arg.expected.bytes()))
		}
	}
	return arg, err
}

func parseSampler(text string) (Sampler, error) {
	s := Sampler{Addressing: cl.ADDRESS_NONE}
	modes := map[string]uint32{
		"edge": cl.ADDRESS_CLAMP_TO_EDGE, "clamp": cl.ADDRESS_CLAMP, "repeat": cl.ADDRESS_REPEAT, "mirror": cl.ADDRESS_MIRRORED_REPEAT,
	}
	for word := range strings.FieldsSeq(text) {
		switch {
		case word == "normalized":
			s.Normalized = true
		case word == "linear":
			s.Linear = true
		case modes[word] != 0:
			s.Addressing = modes[word]
		default:
			return s, fmt.Errorf("%s describes no sampler", word)
		}
	}
	return s, nil
}

var imageWords = map[string]uint32{
	"1d": cl.MEM_OBJECT_IMAGE1D, "1darray": cl.MEM_OBJECT_IMAGE1D_ARRAY, "2d": cl.MEM_OBJECT_IMAGE2D,
	"2darray": cl.MEM_OBJECT_IMAGE2D_ARRAY, "3d": cl.MEM_OBJECT_IMAGE3D,

	"R": cl.R, "A": cl.A, "RG": cl.RG, "RGBA": cl.RGBA, "BGRA": cl.BGRA, "sRGBA": cl.SRGBA, "sBGRA": cl.SBGRA,
	"INTENSITY": cl.INTENSITY, "LUMINANCE": cl.LUMINANCE, "DEPTH": cl.DEPTH,

	"UNORM_INT8": cl.UNORM_INT8, "UNORM_INT16": cl.UNORM_INT16, "SNORM_INT8": cl.SNORM_INT8, "SNORM_INT16": cl.SNORM_INT16,
	"SIGNED_INT8": cl.SIGNED_INT8, "SIGNED_INT16": cl.SIGNED_INT16, "SIGNED_INT32": cl.SIGNED_INT32,
	"UNSIGNED_INT8": cl.UNSIGNED_INT8, "UNSIGNED_INT16": cl.UNSIGNED_INT16, "UNSIGNED_INT32": cl.UNSIGNED_INT32,
	"HALF_FLOAT": cl.HALF_FLOAT, "FLOAT": cl.FLOAT,
}

func parseImage(text string) (fileArg, error) {
	w := strings.Fields(text)
	if len(w) < 5 || imageWords[w[0]] == 0 || imageWords[w[2]] == 0 || imageWords[w[3]] == 0 ||
		w[4] != "in" && w[4] != "out" && w[4] != "inout" {
		return fileArg{}, errors.New("want image SHAPE SIZE ORDER TYPE in|out|inout VALUES")
	}
	size, err := parseSizes(w[1])
	if err != nil {
		return fileArg{}, err
	}
	arg, err := parseArg(w[4], strings.Join(w[5:], " "))
	arg.image = &Image{Type: imageWords[w[0]], Format: cl.ImageFormat{Order: imageWords[w[2]], Type: imageWords[w[3]]}, Size: size, ReadOnly: w[4] == "in"}
	return arg, err
}
