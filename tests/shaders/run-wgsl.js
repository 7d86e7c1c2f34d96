// Runs a compute shader in Dawn, the WebGPU of Chrome: node run-wgsl.js DAWN SHADER WORKGROUPS BUFFER...
// Each buffer is a file, bound in order. The last is written back.
"use strict";

const { readFileSync, writeFileSync } = require("fs");

/**
 * @param {string} dawnPath
 * @param {string} shaderPath
 * @param {string} workgroups
 * @param {string[]} paths
 */
async function run(dawnPath, shaderPath, workgroups, ...paths) {
    const dawn = require(dawnPath);
    const { GPUBufferUsage: use, GPUMapMode } = dawn.globals;
    // Dawn asks more of Vulkan than Debian 12's software driver has.
    const gpu = dawn.create(["backend=opengles"]);
    const device = await (await gpu.requestAdapter({ featureLevel: "compatibility" })).requestDevice();
    device.pushErrorScope("validation");

    const module = device.createShaderModule({ code: readFileSync(shaderPath, "utf8") });
    const { messages } = await module.getCompilationInfo();
    if (messages.length > 0)
        throw new Error(messages.map(message => `line ${message.lineNum}: ${message.message}`).join("\n"));
    const pipeline = device.createComputePipeline({ layout: "auto", compute: { module } });

    const buffers = paths.map(path => {
        const bytes = new Uint8Array(readFileSync(path));
        const usage = use.UNIFORM | use.STORAGE | use.COPY_SRC | use.COPY_DST;
        const buffer = device.createBuffer({ size: bytes.length, usage });
        device.queue.writeBuffer(buffer, 0, bytes);
        return buffer;
    });
    const results = buffers[buffers.length - 1];
    const copy = device.createBuffer({ size: results.size, usage: use.MAP_READ | use.COPY_DST });
    const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));

    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.dispatchWorkgroups(Number(workgroups));
    pass.end();
    encoder.copyBufferToBuffer(results, 0, copy, 0, results.size);
    device.queue.submit([encoder.finish()]);
    const error = await device.popErrorScope();
    if (error)
        throw new Error(error.message);
    await copy.mapAsync(GPUMapMode.READ);
    writeFileSync(paths[paths.length - 1], new Uint8Array(copy.getMappedRange()));
    return gpu; // Dawn's device must not outlive it
}

// Dawn keeps the event loop alive.
run(...process.argv.slice(2)).then(() => process.exit(0), error => {
    console.error(error);
    process.exit(1);
});
