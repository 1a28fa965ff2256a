package service

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"

	"clhost/abi"
	"clhost/gpu/device"
	"clhost/host/farm"
)

// devicesAtOnce bounds how many copies of one request's files are in memory.
const devicesAtOnce = 4

func badRequest(err error) error { return &refusal{http.StatusBadRequest, err} }

// readForm turns the multipart form of POST /v1/compile into a job for each device.
func readForm(r *http.Request) ([]*farm.Job, error) {
	form, err := r.MultipartReader()
	if err != nil {
		return nil, badRequest(fmt.Errorf("%w; send it as curl -F source=@FILE does", err))
	}
	var request abi.Request
	var headers []abi.File
	var devices []string
	for {
		part, err := form.NextPart()
		if err == io.EOF {
			break
		} else if err != nil {
			return nil, badRequest(err)
		}
		data, err := io.ReadAll(part)
		if err != nil {
			return nil, badRequest(err)
		}
		// part.FileName drops the folder, which an #include may name. No file is opened by this name.
		_, parameters, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
		switch part.FormName() {
		case "source":
			request.Inputs = append(request.Inputs, abi.File{Name: cmp.Or(parameters["filename"], "source.cl"), Data: data})
		case "header":
			headers = append(headers, abi.File{Name: parameters["filename"], Data: data})
		case "options":
			request.Options = strings.TrimPrefix(request.Options+" "+string(data), " ")
		case "device":
			devices = append(devices, strings.Split(string(data), ",")...)
		case "assembly":
			if string(data) == "true" {
				request.Want |= abi.WantAssembly
			}
		default:
			return nil, badRequest(fmt.Errorf("unknown field %q; the fields are source, header, options, device and assembly", part.FormName()))
		}
	}
	if len(request.Inputs) != 1 {
		return nil, badRequest(errors.New("the form needs exactly one source"))
	}
	if _, err := abi.ParseOptions(request.Options, abi.Build); err != nil {
		return nil, badRequest(err)
	}
	if devices == nil {
		devices = []string{device.Default}
	}
	var jobs []*farm.Job
	for _, name := range devices {
		target, err := device.Lookup(name)
		if err != nil {
			return nil, badRequest(err)
		}
		if !slices.ContainsFunc(jobs, func(j *farm.Job) bool { return j.Request.Device == target.Name }) {
			forTarget := request
			forTarget.Device = target.Name
			jobs = append(jobs, &farm.Job{Request: &forTarget, Files: headers})
		}
	}
	return jobs, nil
}

// report is a result as JSON.
type report struct {
	ID           string       `json:"id"`
	Device       string       `json:"device,omitempty"`
	OK           bool         `json:"ok"`
	Cached       bool         `json:"cached"`
	Milliseconds float64      `json:"compile_ms"`
	Log          string       `json:"log"`
	Diagnostics  []diagnostic `json:"diagnostics"`
	Kernels      []kernel     `json:"kernels"`
	Binary       []byte       `json:"binary,omitempty"`
}

type diagnostic struct {
	Severity string `json:"severity"`
	File     string `json:"file,omitempty"`
	Line     uint32 `json:"line,omitempty"`
	Column   uint32 `json:"column,omitempty"`
	Message  string `json:"message"`
}

type kernel struct {
	Name         string `json:"name"`
	SIMD         uint32 `json:"simd"`
	Instructions uint32 `json:"instructions"`
	Registers    uint32 `json:"registers"`
	SpillBytes   uint32 `json:"spill_bytes"`
	LocalBytes   uint32 `json:"local_bytes"`
	Assembly     string `json:"assembly,omitempty"`
}

var severities = map[abi.Severity]string{abi.Note: "note", abi.Warning: "warning", abi.Error: "error"}

func newReport(a answer, device string) report {
	r := report{
		ID: a.id, Device: device, OK: a.Reply.OK, Cached: a.cached, Milliseconds: float64(a.Duration.Microseconds()) / 1000,
		Log: a.Reply.Log, Binary: a.Reply.Binary, Diagnostics: []diagnostic{}, Kernels: []kernel{},
	}
	for _, d := range a.Reply.Diagnostics {
		r.Diagnostics = append(r.Diagnostics, diagnostic{severities[d.Severity], d.File, d.Line, d.Column, d.Message})
	}
	for _, k := range a.Reply.Kernels {
		r.Kernels = append(r.Kernels, kernel{k.Name, k.SIMD, k.Instructions, k.Registers, k.SpillBytes, k.LocalBytes, k.Assembly})
	}
	return r
}
