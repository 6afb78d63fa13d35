package io.muster.runtime.event;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An event made from others by {@code map}, {@code all} or {@code any}. */
final class Derived<T> extends Promise<T> {
  private final @Nullable Scope scope;
  private volatile List<Promise<?>> inputs;

  /** Takes its rank from the inputs that are still pending, or else from the first. */
  static <T> Derived<T> from(List<Promise<?>> inputs) {
    Scope home = null;
    Scope scope = null;
    for (Promise<?> input : inputs) {
      if (!input.isSettled()) {
        scope = home == null || scope == input.scope() ? input.scope() : null;
        home = home == null ? input.home() : home;
      }
    }
    return new Derived<>(
        home != null || inputs.isEmpty() ? home : inputs.get(0).home(), scope, inputs);
  }

  private Derived(@Nullable Scope home, @Nullable Scope scope, List<Promise<?>> inputs) {
    super(home, () -> Need.of("a callback", List.of()));
    this.scope = scope;
    this.inputs = inputs;
    listen(
        outcome -> {
          this.inputs = List.of();
          return null;
        });
  }

  @Override
  public boolean cancel() {
    return cancelHere();
  }

  @Override
  public @Nullable Scope scope() {
    return scope;
  }

  /** Reports the first pending event at the root of the chain, however long that is. */
  @Override
  public Need need() {
    Promise<?> pending = this;
    while (pending instanceof Derived<?> derived) {
      pending = derived.inputs.stream().filter(p -> !p.isSettled()).findFirst().orElse(null);
    }
    if (pending == null || scope == null) {
      return super.need();
    }
    Need first = pending.need();
    return inputs.size() == 1
        ? first
        : new Need(
            first.call() + ", one of " + inputs.size() + " events",
            first.waitsFor(),
            List.of(),
            false,
            first.nearMiss());
  }
}
