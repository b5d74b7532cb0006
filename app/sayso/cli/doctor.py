"""`sayso doctor`."""

from argparse import Namespace

from sayso.doctor import findings


def doctor(_: Namespace) -> int:
    faults = 0
    for topic, well, detail in findings():
        print(f"{'ok' if well else 'FAULT':6}{topic:15}{detail}", flush=True)
        faults += not well
    return int(bool(faults))
