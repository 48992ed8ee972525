from matchweek.tracker.runtime.process import set_up_process

# Here, so that it comes before any test module imports NumPy or PyTorch.
set_up_process()
