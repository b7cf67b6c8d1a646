<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="3" failures="2" errors="1" time="0.007280">
	<testsuite tests="0" failures="0" time="0.000000" name="" timestamp="0001-01-01T00:00:00Z">
		<properties>
		</properties>
	</testsuite>
	<testsuite tests="3" failures="1" skipped="1" time="0.007000" name="sum" timestamp="2026-12-31T12:54:14Z">
		<properties>
		</properties>
		<testcase classname="sum" name="TestFails" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestFails&#xA;    sum_test.go:4: �[31mwrong�[0m&#xA;--- FAIL: TestFails (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="sum" name="TestSkipped" time="0.000000">
			<skipped message="=== RUN   TestSkipped&#xA;    sum_test.go:5: &#xA;--- SKIP: TestSkipped (0.00s)&#xA;"></skipped>
		</testcase>
		<testcase classname="sum" name="TestPasses" time="0.000000"></testcase>
	</testsuite>
	<testsuite tests="0" failures="0" time="0.000000" name="sum/broken" timestamp="2026-12-31T12:54:14Z">
		<properties>
		</properties>
		<testcase classname="" name="TestMain" time="0.000000">
			<failure message="Failed" type="">FAIL&#x9;sum/broken [build failed]&#xA;</failure>
		</testcase>
	</testsuite>
</testsuites>
