// Checks the named files with the Khronos glTF validator, which is a library with no command of its own.
"use strict";

const { readFile } = require("fs/promises");
const path = require("path");
const { validateBytes } = require("gltf-validator");

/** @param {string} file */
async function check(file) {
    /** @param {string} uri */
    const externalResourceFunction = uri => readFile(path.join(path.dirname(file), decodeURIComponent(uri)));
    const { issues } = await validateBytes(await readFile(file), { externalResourceFunction });
    console.log(`${path.basename(file)}: ${issues.numErrors} errors, ${issues.numWarnings} warnings`);
    for (const issue of issues.messages.filter(message => message.severity === 0).slice(0, 10))
        console.log(`  ${issue.pointer}: ${issue.message}`);
    if (issues.numErrors > 0)
        process.exitCode = 1;
}

process.argv.slice(2).forEach(check);
