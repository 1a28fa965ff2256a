package drivers

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMesaRunsComputeShadersOnGen7(t *testing.T) {
	compute := buildC(t, "compute", "-lEGL", "-lGLESv2")
	// Ivy Bridge has compute shaders, but lacks other parts of OpenGL ES 3.1.
	environment := []string{"MESA_GLES_VERSION_OVERRIDE=3.1", "MESA_SHADER_CACHE_DISABLE=true"}
	for _, device := range []string{"ivb", "hsw"} {
		output := run(t, environment, under("mesa", device, compute)...)
		assert.Contains(t, output, "("+strings.ToUpper(device)+" GT2)")
		assert.Equal(t, 11, strings.Count(output, ": right"), output)
		assert.NotContains(t, output, "clhost:")
	}
}
