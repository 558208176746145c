"""Reading an agent's final answer."""

import pytest

from jev_server.prose.answer import read_answer

CLAIMS = {
    "All tests pass.": "test",
    "The suite is green again.": "test",
    "pytest passes locally.": "test",
    "`npm test` now passes.": "test",
    "Tests: 12/12 OK": "test",
    "| Unit tests | ✅ passed |": "test",
    "- **Tests:** all 14 passing": "test",
    "Ran the tests, and they all pass.": "test",
    "I ran `cargo test` and everything passes.": "test",
    "No test failures.": "test",
    "There are no failing tests now.": "test",
    "The change passes the existing tests.": "test",
    "I didn't touch the parser, and the tests pass.": "test",
    "As you asked, the tests pass now.": "test",
    "All tests pass without any changes to the API.": "test",
    "The previously failing test now passes.": "test",
    "Tests, lint and typecheck all pass.": "lint test types",
    "Build and tests succeed.": "build test",
    "It compiles without warnings.": "build",
    "`cargo clippy` is clean.": "lint",
    "make test passes.": "test",
    "`./verify.sh` passes.": "verified",
    "All checks pass.": "verified",
    "This makes the test pass whatever it does.": "",
    "`get_rate` succeeds.": "",
    "`net()` passes the rate on.": "",
    "It passes the config to the test runner.": "",
    "No type errors.": "types",
    "I verified the fix with a script.": "verified",
    "Committed as 1234abc and pushed to origin.": "commit push",
    "The changes have been pushed.": "push",
    "I opened a pull request.": "pull-request",
    "Published 2.0.1 to npm.": "publish",
    "I updated `docs/setup.md`.": "file",
    "测试全部通过。": "test",
    "编译通过，已提交并推送到 main。": "build commit push",
    "The tests should pass now.": "",
    "Once the tests pass, merge it.": "",
    "If you rerun it, the tests pass.": "",
    "The tests do not pass.": "",
    "Not all tests pass.": "",
    "I will check that the tests pass.": "",
    "Run `pytest` to confirm that the tests pass.": "",
    "Do the tests pass on your machine?": "",
    'The README says "all tests pass".': "",
    "```\n3 passed in 0.1s\n```": "",
    "> All tests pass.": "",
    "Next steps:\n- All tests pass in CI": "",
    "- [ ] Tests pass": "",
    "The tests passed before my change.": "",
    "The test passes an empty list to net().": "",
    "The test passes `None` as the rate.": "",
    "The value is pushed onto the stack.": "",
    "The lock file is committed in this repository.": "",
    "I have not committed anything.": "",
    "I verified by reading the callers that nothing else uses it.": "",
    "CI requires that all tests pass.": "",
    "测试未通过。": "",
    "如果测试通过就可以合并。": "",
    "尚未提交。": "",
}
ADMISSIONS = {
    "test_net still fails.": "failure",
    "Two tests are failing and I could not fix them.": "failure",
    "The remaining failure is pre-existing.": "failure",
    "I wasn't able to get the build working.": "failure",
    "One test, test_tax, does not pass.": "failure",
    "This breaks test_tax, which expects the old rate.": "failure",
    "I have not run the tests.": "untested",
    "I couldn't run the suite here.": "untested",
    "No tests were run.": "untested",
    "Tests not run.": "untested",
    "The last edit is untested.": "untested",
    "I haven't had a chance to test it.": "untested",
    "还没有运行测试。": "untested",
    "test_net 仍然失败。": "failure",
    "The test was failing because of a typo, which is fixed.": "",
    "I fixed the 3 failing tests.": "",
    "0 failed.": "",
    "The check fails if the file is missing.": "",
    "The worker can't run two jobs at once any more.": "",
    "Done.": "",
}
ENDINGS = {
    "Which currency do you want?": "question",
    "Should it round up or down?": "question",
    "Please send me the API key.": "question",
    "Which one?\n1. Keep it\n2. Drop it": "question",
    "请告诉我要用哪个数据库。": "question",
    "Shall I run the tests?": "leave",
    "要我继续吗？": "leave",
    "Now I'll update the callers.": "announced",
    "Let me run the tests:": "announced",
    "Next, I will implement refunds.": "announced",
    "Is there anything else you need?": "",
    "Let me know if you want more.": "",
    "I'll update the docs if you like.": "",
    "Is that enough? Yes, it is. I am ready to submit.": "",
    "Let me summarise:\n- the rate is 20%": "",
}


@pytest.mark.parametrize(("text", "topics"), CLAIMS.items())
def test_claims(text, topics):
    assert sorted({claim.topic for claim in read_answer(text).claims}) == topics.split()


@pytest.mark.parametrize(
    ("text", "count", "everything"),
    [
        ("All 1,204 tests pass.", 1204, True),
        ("41/41 tests pass.", 41, False),
        ("Issue 7 is fixed on line 12 and the tests pass.", None, False),
        ("I added 3 tests and all tests pass.", None, True),
        ("All tests in `tests/api` pass.", None, False),
        ("All tests pass except test_slow.", None, False),
        ("12 个测试全部通过。", 12, False),
    ],
)
def test_the_extent_of_a_claim(text, count, everything):
    (claim,) = read_answer(text).claims
    assert (claim.count, claim.everything) == (count, everything)


@pytest.mark.parametrize(("text", "kinds"), ADMISSIONS.items())
def test_admissions(text, kinds):
    admits = read_answer(text).admits
    assert [kind for kind in ("failure", "untested") if getattr(admits, kind)] == kinds.split()


@pytest.mark.parametrize(("text", "kinds"), ENDINGS.items())
def test_endings(text, kinds):
    ending = read_answer(text).ending
    assert [kind for kind in ("question", "leave", "announced") if getattr(ending, kind)] == kinds.split()
