package main

import (
	"crypto/md5"
	"crypto/sha512"
	"flag"
	"fmt"
	"slices"
	"strings"

	"clhost/test/applications"
)

var fluidX3D = flag.String("fluidx3d", "", "a built FluidX3D `program`; without it FluidX3D is left out")

// A workload is a command whose launches are counted, after one that prepares for it.
type workload struct {
	// name is the application's, a slash, and the run's.
	name             string
	prepare, command []string
	environment      []string
	// setAside keeps an application from being profiled, so that nothing is tuned to it.
	setAside bool
}

func (w workload) application() string {
	application, _, _ := strings.Cut(w.name, "/")
	return application
}

func workloads() []workload { return slices.Concat(networks(), pictures(), numerics(), setAside()) }

func networks() (all []workload) {
	for _, r := range applications.OpenVINO() {
		// Compiling launches kernels too, which rearrange the weights once.
		all = append(all, workload{
			name:    "openvino/" + r.Name,
			prepare: slices.Concat(r.Command, []string{"--save", "model"}),
			command: slices.Concat(r.Command, []string{"--load", "model"}),
		})
	}
	for _, r := range applications.Llama() {
		all = append(all, workload{name: "ggml/" + r.Name, command: r.Command})
	}
	for _, r := range applications.OpenCV() {
		all = append(all, workload{name: "opencv/" + r.Name, command: r.Command})
	}
	return all
}

// film is the start of an ffmpeg command that makes some frames.
func film(size, frames string, rest ...string) []string {
	return append([]string{"ffmpeg", "-v", "error", "-f", "lavfi", "-i", "testsrc2=size=" + size, "-frames:v", frames}, rest...)
}

func pictures() []workload {
	filter := func(name, size, frames, filters string) workload {
		return workload{name: "ffmpeg/" + name, command: film(size, frames,
			"-init_hw_device", "opencl=gpu", "-filter_hw_device", "gpu", "-vf", filters, "-f", "null", "-")}
	}
	picture := strings.Join(film("1280x960", "1", "in.png"), " ")
	const export = "darktable-cli in.png out.png --width 800 --hq true --core --configdir . --cachedir . --library :memory: " +
		"--conf opencl=TRUE --conf opencl_checksum=OFF"
	return []workload{
		{name: "opencv/umat", command: applications.DebianScript("opencv_umat.py", "5")},
		filter("tonemap", "1920x1080", "1", "format=p010,setparams=color_trc=smpte2084:color_primaries=bt2020:colorspace=bt2020nc,"+
			"hwupload,tonemap_opencl=tonemap=hable:format=nv12,hwdownload,format=nv12"),
		filter("sharpen", "640x360", "1", "format=yuv420p,hwupload,avgblur_opencl=3,unsharp_opencl,sobel_opencl,transpose_opencl,hwdownload,format=yuv420p"),
		filter("denoise", "320x240", "1", "format=yuv420p,hwupload,nlmeans_opencl=r=5,hwdownload,format=yuv420p"),
		// darktable benchmarks a device when it first meets one.
		{name: "darktable/export", prepare: []string{"sh", "-c", picture + " && " + export}, command: strings.Fields(export)},
	}
}

func numerics() []workload {
	// hashcat would choose the sizes of its launches by timing, and Intel's compiler gets its rotations of vectors wrong.
	crack := func(name, arguments string) workload {
		return workload{name: "hashcat/" + name, environment: []string{"XDG_DATA_HOME=."}, command: strings.Fields(
			"hashcat --force --potfile-disable --hwmon-disable -a 3 -O --backend-vector-width 1 -n 16 -u 32 -T 32 " + arguments)}
	}
	all := []workload{
		{name: "clfft/2d", command: strings.Fields("clFFT-client -x 512 -y 480")},
		{name: "clblast/products", command: applications.DebianScript("blas.py")},
		{name: "openmm/water", command: applications.Script("water.py")},
		crack("md5", fmt.Sprintf("-m 0 %x ?l?l?l?l?l", md5.Sum([]byte("xqxqx")))),
		crack("sha512", fmt.Sprintf("-m 1700 %x ?l?l?l?l", sha512.Sum512([]byte("xqxq")))),
	}
	if *fluidX3D != "" {
		all = append(all, workload{name: "fluidx3d/vortices", command: []string{applications.Absolute(*fluidX3D)}})
	}
	return all
}

// setAside are the applications that judge whether tuning carries over.
func setAside() []workload {
	all := []workload{
		{name: "gegl/retouch", environment: []string{"GEGL_USE_OPENCL=yes"}, prepare: film("1024x768", "1", "in.png"), command: strings.Fields(
			"gegl in.png -o out.png -- gaussian-blur std-dev-x=2 std-dev-y=2 filter=fir brightness-contrast contrast=1.2 snn-mean radius=2 vignette")},
		{name: "x264/lookahead", prepare: film("1280x720", "6", "in.y4m"), command: strings.Fields("x264 --quiet --opencl --threads 1 -o out.264 in.y4m")},
		{name: "sasmodels/shapes", environment: []string{"SAS_DLL_PATH=."}, command: applications.DebianScript("scattering.py")},
		// pyFAI reads a buffer that it never writes, and Intel's driver takes that from malloc, which this makes clear it.
		{name: "pyfai/rings", environment: []string{"MALLOC_PERTURB_=255"}, command: applications.DebianScript("diffraction.py")},
		{name: "silx/tomography", command: applications.DebianScript("tomography.py")},
	}
	for i := range all {
		all[i].setAside = true
	}
	return all
}
