package io.muster.runtime.barrier;

import io.muster.runtime.event.Failure;
import io.muster.runtime.event.Result;
import io.muster.runtime.event.Scope;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;

/** Runs a user's reducer over one generation, from a fresh copy of the initial value. */
public record Fold<T>(Scope scope, Result initial, BinaryOperator<T> reducer)
    implements Function<List<Result>, Result> {

  @Override
  @SuppressWarnings({"unchecked", "NullAway"}) // Members agree on T, which may be Void.
  public Result apply(List<Result> values) {
    try {
      T sum = (T) initial.decode(scope);
      for (Result value : values) {
        sum = reducer.apply(sum, (T) value.decode(scope));
      }
      return Result.encode(scope, sum);
    } catch (Throwable thrown) {
      return Result.failed(Failure.thrownBy("the reducer of a barrier", thrown, scope.codec()));
    }
  }
}
