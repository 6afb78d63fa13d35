package io.muster.runtime.event;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An event made from others by {@code map}, {@code all} or {@code any}. */
class DerivedEvent<T> extends Promise<T> {
  private final @Nullable Scope scope;
  private volatile List<Promise<?>> inputs;
  private volatile @Nullable Runnable detach;

  /**
   * The new event belongs to the rank of the first input that is still pending. If none is pending,
   * it belongs to the rank of the first input.
   */
  DerivedEvent(List<Promise<?>> inputs) {
    super(homeOf(inputs), () -> WaitReason.of("a callback", List.of()));
    this.scope = scopeOf(inputs);
    this.inputs = inputs;
  }

  private static @Nullable Scope homeOf(List<Promise<?>> inputs) {
    for (int i = 0; i < inputs.size(); i++) {
      if (!inputs.get(i).isSettled()) {
        return inputs.get(i).home();
      }
    }
    return inputs.isEmpty() ? null : inputs.get(0).home();
  }

  /** Returns the scope that all the pending inputs share, or null if they share none. */
  private static @Nullable Scope scopeOf(List<Promise<?>> inputs) {
    Scope scope = null;
    for (int i = 0; i < inputs.size(); i++) {
      Promise<?> input = inputs.get(i);
      if (!input.isSettled()) {
        if (input.scope() == null || (scope != null && scope != input.scope())) {
          return null;
        }
        scope = input.scope();
      }
    }
    return scope;
  }

  final List<Promise<?>> inputs() {
    return inputs;
  }

  /**
   * Sets the action that removes this event's listeners from its inputs. The action runs when this
   * event settles, so that an input that stays pending does not keep this event in memory.
   */
  final void detachBy(Runnable action) {
    detach = action;
    // Another thread may have cancelled this event before the action was set.
    if (isSettled()) {
      onSet();
    }
  }

  @Override
  protected final void onSet() {
    Runnable action = detach;
    inputs = List.of();
    detach = null;
    if (action != null) {
      action.run();
    }
  }

  @Override
  protected boolean tryCancel(boolean interrupt) {
    return cancelHere();
  }

  @Override
  public @Nullable Scope scope() {
    return scope;
  }

  /**
   * Describes the pending input that this event waits for. A loop follows the chain of derived
   * events to that input, so a long chain needs no stack.
   */
  @Override
  public WaitReason waitReason() {
    Promise<?> pending = this;
    while (pending instanceof DerivedEvent<?> derived) {
      pending = derived.inputs.stream().filter(p -> !p.isSettled()).findFirst().orElse(null);
    }
    if (pending == null || scope == null) {
      return super.waitReason();
    }
    WaitReason first = pending.waitReason();
    return inputs.size() == 1
        ? first
        : new WaitReason(
            first.call() + ", one of " + inputs.size() + " events",
            first.waitsFor(),
            List.of(),
            false,
            first.nearMiss());
  }
}
