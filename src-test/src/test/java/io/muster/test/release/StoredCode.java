package io.muster.test.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.Serializable;
import java.util.function.LongUnaryOperator;

/**
 * Code in a state of version 2. A release finds it only if it computes fingerprints as the recorded
 * ones were computed. Nothing here may change or move, since the bytes also hold its line numbers.
 */
record StoredCode(Rule lambda, Rule anonymous, Object local, Rule constant, Side side) {
  interface Rule extends LongUnaryOperator, Serializable {}

  enum Side {
    LEFT,
    RIGHT
  }

  @SuppressWarnings("UnnecessaryLambda") // The constant is what is stored.
  static final Rule NEGATE = x -> -x;

  static StoredCode create(long offset) {
    class Counter {
      @SuppressWarnings("UnusedVariable") // The check reads it by reflection.
      int count = 4;
    }
    Rule anonymous =
        new Rule() {
          @Override
          public long applyAsLong(long x) {
            return Math.max(x, 2) * offset;
          }
        };
    return new StoredCode(
        x -> x < 0 ? offset : 3 * x + offset, anonymous, new Counter(), NEGATE, Side.RIGHT);
  }

  void verify(long offset) {
    assertThat(lambda.applyAsLong(2)).isEqualTo(6 + offset);
    assertThat(anonymous.applyAsLong(5)).isEqualTo(5 * offset);
    assertThat(local).hasSameClassAs(create(0).local).hasFieldOrPropertyWithValue("count", 4);
    assertThat(constant).isSameAs(NEGATE);
    assertThat(side).isSameAs(Side.RIGHT);
  }
}
