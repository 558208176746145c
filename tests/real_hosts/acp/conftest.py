def pytest_ignore_collect(config):
    """`HOSTS=acp` stands for all the agents behind the proxy."""
    return "acp" not in config.getoption("hosts").split() or None
