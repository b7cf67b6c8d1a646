<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="4" failures="2" errors="0" time="0.013184254">
    <testsuite name="broken.test.js" timestamp="2026-12-31T12:54:16.969Z" hostname="host" tests="1" failures="1" errors="0" skipped="0" time="0">
        <testcase classname="broken.test.js" name="broken.test.js" time="0">
            <failure message="Cannot find module &apos;./missing.js&apos; imported from &apos;/project/broken.test.js&apos;" type="Error">
Error: Cannot find module &apos;./missing.js&apos; imported from &apos;/project/broken.test.js&apos;
 ❯ broken.test.js:1:1

⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯
Serialized Error: { code: &apos;ERR_MODULE_NOT_FOUND&apos; }
Caused by: Caused by: Error: Failed to load url ./missing.js (resolved id: ./missing.js) in /project/broken.test.js. Does the file exist?
 ❯ loadAndTransform node_modules/vite/dist/node/chunks/config.js:22907:33
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="sum.test.js" timestamp="2026-12-31T12:54:16.974Z" hostname="host" tests="3" failures="1" errors="0" skipped="1" time="0.013184254">
        <testcase classname="sum.test.js" name="passes" time="0.001168922">
        </testcase>
        <testcase classname="sum.test.js" name="fails" time="0.0105168">
            <failure message="expected 1 to be 2 // Object.is equality" type="AssertionError">
AssertionError: expected 1 to be 2 // Object.is equality

- Expected
+ Received

- 2
+ 1

 ❯ sum.test.js:3:31
            </failure>
        </testcase>
        <testcase classname="sum.test.js" name="skipped" time="0">
            <skipped/>
        </testcase>
    </testsuite>
</testsuites>
