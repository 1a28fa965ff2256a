package main

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
)

type launch struct {
	global, local []uint64
	arguments     []argument
}

type argument struct {
	kind string // "buffer", "image", "local" or "value"
	// element is the type of what data holds.
	element string
	data    []byte
	size    []uint64
}

var (
	launchLine     = regexp.MustCompile(`^// launch ([\dx]+)(?:/([\dx]+))? \| (.*)`)
	bufferArgument = regexp.MustCompile(`^(float|double|uint)\[(\d+)\](?:<(\d+))?$`)
)

func parseSize(text string) (size []uint64) {
	for number := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == 'x' }) {
		size = append(size, must(strconv.ParseUint(number, 10, 32)))
	}
	return size
}

func parseLaunch(source string) launch {
	line := launchLine.FindStringSubmatch(source)
	if line == nil {
		panic("the first line does not describe a launch")
	}
	l := launch{global: parseSize(line[1]), local: parseSize(line[2])}
	random := rand.New(rand.NewPCG(1, 2))
	for word := range strings.FieldsSeq(line[3]) {
		l.arguments = append(l.arguments, parseArgument(word, random))
	}
	return l
}

func parseArgument(word string, random *rand.Rand) argument {
	if m := bufferArgument.FindStringSubmatch(word); m != nil {
		bound := append(parseSize(m[3]), 1<<32)[0]
		return argument{kind: "buffer", element: m[1], data: randomData(random, m[1], parseSize(m[2])[0], bound)}
	}
	switch kind, value, _ := strings.Cut(word, "="); kind {
	case "int":
		return argument{kind: "value", data: binary.LittleEndian.AppendUint32(nil, uint32(must(strconv.Atoi(value))))}
	case "float":
		bits := math.Float32bits(float32(must(strconv.ParseFloat(value, 32))))
		return argument{kind: "value", data: binary.LittleEndian.AppendUint32(nil, bits)}
	case "local":
		return argument{kind: kind, size: parseSize(value)}
	case "image":
		size := parseSize(value)
		return argument{kind: kind, element: "float", size: size, data: randomData(random, "float", 4*size[0]*size[1], 0)}
	}
	panic("unknown argument " + word)
}

func randomData(random *rand.Rand, element string, count, bound uint64) (data []byte) {
	for range count {
		switch element {
		case "float":
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(random.Float32()))
		case "double":
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(random.Float64()))
		default:
			data = binary.LittleEndian.AppendUint32(data, uint32(random.Uint64N(bound)))
		}
	}
	return data
}

func (a *argument) sum() (sum float64) {
	for at := 0; at < len(a.data); at += 4 {
		switch a.element {
		case "float":
			sum += float64(math.Float32frombits(binary.LittleEndian.Uint32(a.data[at:])))
		case "double":
			sum += math.Float64frombits(binary.LittleEndian.Uint64(a.data[at:]))
			at += 4
		default:
			sum += float64(binary.LittleEndian.Uint32(a.data[at:]))
		}
	}
	return sum
}
