package io.muster.runtime.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ReductionTest {
  private static final EnumSet<Operator> BUILT_IN = EnumSet.range(Operator.SUM, Operator.REPLACE);

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "OBJECT")
  void everyOpGivesTheBitsOfItsDefinitionAtAnyLengthAndPlace(ElementType type) {
    checkEveryOp(type, 1);
  }

  /** Only code that has run many times is compiled to vector instructions. */
  @Tag("slow")
  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "OBJECT")
  void theCompiledLoopsGiveTheSameBits(ElementType type) {
    checkEveryOp(type, 1000);
  }

  private static void checkEveryOp(ElementType type, int repeats) {
    for (Operator op : BUILT_IN) {
      for (int seed = 0; seed < 30 && op.fits(type); seed++) {
        check(type, op, seed, repeats);
      }
    }
  }

  /** The result replaces the left operand, the right operand, or neither. */
  private static void check(ElementType type, Operator op, int seed, int repeats) {
    Random random = new Random(seed);
    int count = random.nextInt(seed % 5 == 0 ? 100 : type.elements(20_000));
    int length = count + 50;
    int i = random.nextInt(50);
    int j = seed % 2 == 0 ? i : random.nextInt(50);
    int k = seed % 3 == 1 ? j : seed % 3 == 0 || seed % 4 == 0 ? i : random.nextInt(50);
    Object left = Bits.random(type, length, random);
    Object right = Bits.random(type, length, random);
    Object out = seed % 3 == 0 ? left : seed % 3 == 1 ? right : Bits.random(type, length, random);
    Object before = Bits.copyOf(type, out, 0, length);
    Object expected = Bits.copyOf(type, out, 0, length);
    for (int n = 0; n < count; n++) {
      if (type.isFloating()) {
        double a = Array.getDouble(left, i + n);
        Bits.set(expected, k + n, op.applyFloating(a, Array.getDouble(right, j + n)));
      } else {
        Bits.set(expected, k + n, op.apply(Bits.get(left, i + n), Bits.get(right, j + n)));
      }
    }

    Span a = Span.ofArray(type, left, length, i, count);
    Span b = Span.ofArray(type, right, length, 0, length);
    Span c = Span.ofArray(type, out, length, k / 2, length - k / 2);
    for (int n = 0; n < repeats; n++) {
      System.arraycopy(before, 0, out, 0, length);
      Reduction.of(op).combine(a, 0, b, j, c, k - k / 2, count);
    }

    assertThat(Arrays.mismatch(Bits.of(out), Bits.of(expected)))
        .as("the first wrong element of %s with seed %d", op, seed)
        .isEqualTo(-1);
  }
}
