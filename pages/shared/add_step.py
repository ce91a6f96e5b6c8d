def add_step_popover(scenario, names):
    pass
