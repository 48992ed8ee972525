from matchweek.tracker.runtime.process import set_up_process, stop_forking

# Here, so that it comes before any test module imports NumPy or PyTorch.
set_up_process()
stop_forking()  # the workers keep the cores busy, and a test could not watch what a helper does
