<?xml version="1.0" encoding="utf-8"?><testsuites><testsuite name="pytest" errors="1" failures="1" skipped="1" tests="4" time="0.050" timestamp="2026-12-31T12:54:14.287912" hostname="host"><testcase classname="" name="test_broken" time="0.000"><error message="collection failure">ImportError while importing test module '/project/test_broken.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
/usr/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
test_broken.py:1: in &lt;module&gt;
    import missing
E   ModuleNotFoundError: No module named 'missing'</error></testcase><testcase classname="test_sum" name="test_passes" time="0.001" /><testcase classname="test_sum" name="test_fails" time="0.001"><failure message="assert 1 == 2">&gt;   def test_fails(): assert 1 == 2
E   assert 1 == 2

test_sum.py:3: AssertionError</failure></testcase><testcase classname="test_sum" name="test_skipped" time="0.000"><skipped type="pytest.skip" message="unconditional skip">/project/test_sum.py:4: unconditional skip</skipped></testcase></testsuite></testsuites>
