<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report.xsd" name="SumTest" time="0.078" tests="3" errors="0" skipped="1" failures="1">
  <properties>
  </properties>
  <testcase name="passes" classname="SumTest" time="0.005"/>
  <testcase name="fails" classname="SumTest" time="0.002">
    <failure message="expected:&lt;1&gt; but was:&lt;2&gt;" type="java.lang.AssertionError"><![CDATA[java.lang.AssertionError: expected:<1> but was:<2>
	at SumTest.fails(SumTest.java:2)
]]></failure>
  </testcase>
  <testcase name="skipped" classname="SumTest" time="0">
    <skipped/>
  </testcase>
</testsuite>
