"""A GPU for a PyTorch that has none. Importing it changes the process for good.

Its tensors hold real values, and it refuses whatever CUDA or MPS would: mixed devices, float64,
work outside the lock, and in a graph's capture anything that involves the host. It has no kernels
of its own, so it says nothing about speed, and little about rounding.
"""

from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, partial

import torch
from torch.utils._pytree import tree_leaves
from torch.utils.backend_registration import (
    _DummyBackendModule,
    _setup_privateuseone_for_python_backend,
)

from demn.inference import device, graphs

KIND = "pretend"
aten = torch.ops.aten
_COMPOSITE = torch._C.DispatchKey.CompositeImplicitAutograd
_RECURRENT = {aten.lstm.input, aten.gru.input}
_INDEXING = {aten.index.Tensor, aten.index_put_.default, aten.index_put.default}
_LOOKING = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}
_PRODUCTS = {aten.mm.default, aten.addmm.default, aten.bmm.default}
_LIBRARY_CALLS = _PRODUCTS | _RECURRENT


class Stream:
    def __init__(self):
        self.has_workspace = False
        self.awaited = set()

    def wait_stream(self, other):
        self.awaited.add(other)


DEFAULT_STREAM = Stream()


@dataclass
class Card:
    """The state of the device. Tests replace it, and set the first two fields."""

    watch: object = None  # called before each operation with it and its arguments; it may raise
    needs_lock: bool = True
    stream: Stream = DEFAULT_STREAM
    capture: object = None
    replays: int = 0
    emptied: int = 0
    refusals: list = field(default_factory=list)  # kept, since the product recovers from them


card = Card()


def refuse(why):
    card.refusals.append(why)
    if card.capture:
        card.capture.spoiled = True
    raise RuntimeError(why)


class Backend(_DummyBackendModule):
    def get_amp_supported_dtype(self):
        return [torch.bfloat16]

    def get_device_name(self):
        return "a pretend card"

    def empty_cache(self):
        card.emptied += 1


_setup_privateuseone_for_python_backend(KIND, backend := Backend())
GPU = torch.device(KIND, 0)


class OnCard(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, values):
        if values.dtype == torch.float64:
            refuse("MPS has no float64")
        with torch.inference_mode(values.is_inference()):
            layout = values.shape, values.stride(), values.storage_offset()
            self = cls._make_wrapper_subclass(cls, *layout, dtype=values.dtype, device=GPU)
        self.values_ = values
        return self

    def __repr__(self):
        return f"OnCard({self.values_!r})"

    def __deepcopy__(self, _):
        return self.detach().clone()

    def tolist(self):
        return self.cpu().tolist()

    @classmethod
    def __torch_dispatch__(cls, op, types, args=(), kwargs=None):
        if op not in _RECURRENT and _is_composite(op):  # so that what it hides is seen
            return op._op_dk(_COMPOSITE, *args, **(kwargs or {}))
        return _launch(op, args, kwargs or {})


@cache
def _is_composite(op):
    return torch._C._dispatch_has_kernel_for_dispatch_key(op.name(), _COMPOSITE)


def _nested(change, tree):
    if isinstance(tree, torch.Tensor):
        return change(tree)
    return type(tree)(_nested(change, x) for x in tree) if type(tree) in (list, tuple) else tree


def _launch(op, args, kwargs):
    if card.needs_lock and not device.LOCK._is_owned():
        refuse(f"{op} ran outside the lock")
    if card.watch:
        card.watch(op, args)
    from_host = []

    def unwrap(x):
        if isinstance(x, OnCard):
            return x.values_
        from_host.append(x)
        return x

    plain, options = _nested(unwrap, args), {k: _nested(unwrap, v) for k, v in kwargs.items()}
    leaves = (options.get("device") or GPU).type == "cpu"
    if "device" in options:
        options["device"] = torch.device("cpu")
    _check(op, args, options, from_host, leaves=leaves)
    run = partial(_widened, op) if op in _PRODUCTS and plain[0].dtype == torch.half else op
    result = run(*plain, **options)
    if card.capture and not op.is_view:
        card.capture.steps.append((run, plain, options, result))
    if leaves:
        return result
    if op._schema.is_mutable:
        if torch.Tag.inplace_view in op.tags:  # the wrapper's own shape must follow
            with torch._C._DisableTorchDispatch():
                layout = result.shape, result.stride(), result.storage_offset()
                with _as_meta():
                    args[0].as_strided_(*layout)
        return None if result is None else kwargs.get("out", args[0])
    return _nested(OnCard, result)


def _widened(op, *args, **options):
    """A GPU adds up fp16 products in fp32, which is also far quicker here."""
    return op(*_nested(torch.Tensor.float, args), **options).half()


@contextmanager
def _as_meta():
    torch._C._set_meta_in_tls_dispatch_include(True)
    try:
        yield
    finally:
        torch._C._set_meta_in_tls_dispatch_include(False)


def _check(op, args, options, from_host, *, leaves):
    copies = op is aten.copy_.default
    # CUDA accepts a number from the host, and indices, which it first copies over.
    excused = copies or (op in _INDEXING and isinstance(args[0], OnCard) and len(args) == 2)
    if not excused and any(x.dim() for x in from_host):
        refuse(f"{op}: expected all tensors to be on the same device")
    if leaves and options.get("dtype", args[0].dtype) != args[0].dtype:
        refuse("a copy from MPS that also changes the type can give wrong data")
    if not card.capture:
        card.stream.has_workspace |= op in _LIBRARY_CALLS
        return
    if op in _INDEXING:
        looks = any(index is not None and index.dtype == torch.bool for index in args[1])
    else:
        looks = not _LOOKING.isdisjoint(op.tags)
    if leaves or looks:
        refuse(f"{op} waits for the device during a capture")
    if from_host:
        refuse(f"{op} takes a tensor from the host during a capture")
    if op in _LIBRARY_CALLS and not card.stream.has_workspace:
        refuse("a library was first used on this stream during a capture")


def _upload(source, target, non_blocking=False):
    return _launch(aten.copy_.default, (target, source), {})


_kernels = torch.library.Library("aten", "IMPL")
_kernels.impl("_copy_from", _upload, "PrivateUse1")
for _op in (
    aten.empty.memory_format,
    aten.empty_strided.default,
    aten.arange.default,
    aten.arange.start,
    aten.arange.start_step,
):
    _kernels.impl(_op, lambda *a, op=_op, **k: _launch(op, a, k), "PrivateUse1")
_autocast = torch.library.Library("_", "IMPL")
_autocast.fallback(torch.library.fallthrough_kernel, "AutocastPrivateUse1")


def _as_cudnn(recurrent):
    """With cuDNN's rules. Autograd has no cell for this device, so it goes by way of the CPU."""

    def run(x, state, weights, biases, layers, dropout, training, *rest):
        arguments = (x, state, weights, biases, layers, dropout, training, *rest)
        if not isinstance(x, OnCard):
            return recurrent(*arguments)
        if torch.is_autocast_enabled(KIND):
            refuse("under autocast, cuDNN would compute in fp16")
        if torch.is_inference_mode_enabled():
            return recurrent(*arguments)
        if not all(isinstance(each, OnCard) for each in tree_leaves((state, weights))):
            refuse("a recurrent layer: expected all tensors to be on the same device")
        result = _nested(lambda y: y.to(GPU), recurrent(*_nested(torch.Tensor.cpu, arguments)))
        if result[0].requires_grad and not training:
            result[0].register_hook(lambda _: refuse("cuDNN has gradients only in training mode"))
        return result

    return run


torch._VF.lstm, torch._VF.gru = _as_cudnn(torch.lstm), _as_cudnn(torch.gru)


class Graph:
    """As CUDA's: a capture gives no results, and a replay runs no Python. It repeats the recorded
    operations on the same memory, and overwrites that of the other graphs in its pool."""

    def capture_begin(self, pool=None, capture_error_mode="global", check_input_liveness=False):
        if card.stream is DEFAULT_STREAM or card.capture:
            refuse("a capture needs a stream of its own, and only one may be under way")
        if DEFAULT_STREAM not in card.stream.awaited:
            refuse("the stream has not waited for its inputs")
        self.steps, self.spoiled, self.pool, card.capture = [], False, pool or [], self

    def capture_end(self):
        card.capture = None
        if self.spoiled:
            raise RuntimeError("operation failed due to a previous error during capture")
        self.pool.append(self)
        self._scramble()

    def replay(self):
        if not device.LOCK._is_owned():
            refuse("a replay ran outside the lock")
        if card.watch:
            card.watch("replay", ())
        card.replays += 1
        for graph in self.pool:
            graph._scramble()
        for op, args, options, kept in self.steps:
            result = op(*args, **options)
            for place, values in zip(tree_leaves(kept), tree_leaves(result), strict=True):
                if not place.is_set_to(values):
                    place.copy_(values)

    def _scramble(self):
        for *_, kept in self.steps[-60:]:  # where the results are
            if isinstance(kept, torch.Tensor) and kept.is_floating_point():
                kept.fill_(torch.nan)


class _OnStream:
    def __init__(self, stream):
        self.stream = stream

    def __enter__(self):
        self.before, card.stream = card.stream, self.stream

    def __exit__(self, *_):
        card.stream = self.before


class _Pool(list):
    def __bool__(self):
        return True


# `torch.cuda.graph` itself stays PyTorch's own; only what it calls is replaced.
torch.cuda.CUDAGraph, torch.cuda.Stream, torch.cuda.stream = Graph, Stream, _OnStream
torch.cuda.current_stream, torch.cuda.graph_pool_handle = lambda: card.stream, _Pool
torch.cuda.synchronize = torch._C._host_emptyCache = lambda: None
torch.autograd.set_multithreading_enabled(False)  # so that a backward pass holds its caller's lock
device.GPUS, graphs.KIND = {KIND: backend}, KIND
