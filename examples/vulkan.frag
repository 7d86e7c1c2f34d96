#version 450

layout(location = 0) out vec4 color;

void main()
{
    color = vec4(0.3, 0.8, 0.3, 1);
}
