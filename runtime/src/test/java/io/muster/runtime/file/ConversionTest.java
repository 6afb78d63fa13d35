package io.muster.runtime.file;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.SharedFiles.Dtype;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConversionTest {
  private static final List<Dtype> REAL =
      Arrays.stream(Dtype.values()).filter(type -> Dtypes.components(type) == 1).toList();

  /** Returns the bytes of a number in a type, or null if the type lacks it. */
  private static ByteBuffer exactly(BigDecimal number, Dtype type) {
    int bits = 8 * Dtypes.bytes(type);
    long pattern;
    if (Dtypes.kind(type) == 'f') {
      double value = number.doubleValue();
      double near =
          bits == 64 ? value : bits == 32 ? (float) value : Float16.toDouble(Float16.of(value));
      if (Double.isInfinite(near) || new BigDecimal(near).compareTo(number) != 0) {
        return null;
      }
      pattern =
          bits == 64
              ? Double.doubleToLongBits(near)
              : bits == 32 ? Float.floatToIntBits((float) near) : Float16.of(near);
    } else {
      BigInteger whole = number.toBigInteger();
      boolean signed = Dtypes.kind(type) == 'i';
      if (new BigDecimal(whole).compareTo(number) != 0
          || (!signed && whole.signum() < 0)
          || whole.bitLength() > (type == Dtype.BOOL ? 1 : signed ? bits - 1 : bits)) {
        return null;
      }
      pattern = whole.longValue();
    }
    return ByteBuffer.allocate(8).putLong(0, pattern).slice(8 - bits / 8, bits / 8);
  }

  @Test
  void aNumberPassesBetweenAnyTwoTypesIfAndOnlyIfBothHaveIt() {
    List<BigDecimal> numbers = new ArrayList<>();
    for (int power : new int[] {0, 1, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64, 127}) {
      for (double step : new double[] {-2048, -1, -0.5, 0, 1, 2048}) {
        BigDecimal number = BigDecimal.valueOf(2).pow(power).add(new BigDecimal(step));
        numbers.addAll(List.of(number, number.negate()));
      }
    }
    for (BigDecimal number : numbers) {
      for (Dtype from : REAL) {
        ByteBuffer source = exactly(number, from);
        for (Dtype to : REAL) {
          if (source == null || to == from) {
            continue;
          }
          assertThat(converted(from, source, to, false))
              .as("%s from %s to %s", number, from, to)
              .isEqualTo(exactly(number, to));
        }
      }
    }
  }

  private static ByteBuffer converted(Dtype from, ByteBuffer source, Dtype to, boolean rounds) {
    ByteBuffer target = ByteBuffer.allocate(Dtypes.bytes(to));
    return new Conversion(from, source, to, target, rounds).convert(0, 1) == 1 ? target : null;
  }

  private static ByteBuffer written(double value, Dtype as) {
    return converted(Dtype.FLOAT64, ByteBuffer.allocate(8).putDouble(0, value), as, true);
  }

  @Test
  void onlyFloatsRoundAndNeverToInfinity() {
    assertThat(written(0.1, Dtype.FLOAT32).getFloat()).isEqualTo(0.1f);
    assertThat(written(0.1, Dtype.FLOAT16).getChar()).isEqualTo((char) 0x2e66);
    assertThat(written(65519, Dtype.FLOAT16).getChar()).isEqualTo((char) 0x7bff);
    assertThat(written(-1e-30, Dtype.FLOAT16).getChar()).isEqualTo((char) 0x8000);
    assertThat(written(Double.NEGATIVE_INFINITY, Dtype.FLOAT16).getChar()).isEqualTo((char) 0xfc00);
    assertThat(written(Double.NaN, Dtype.FLOAT32).getFloat()).isNaN();
    assertThat(written(65520, Dtype.FLOAT16)).isNull();
    assertThat(written(1e39, Dtype.FLOAT32)).isNull();
    assertThat(written(0.5, Dtype.INT32)).isNull();
    assertThat(written(Double.NaN, Dtype.INT32)).isNull();
    assertThat(written(Double.NEGATIVE_INFINITY, Dtype.INT64)).isNull();
    ByteBuffer odd = ByteBuffer.allocate(4).putInt(0, (1 << 24) + 1);
    assertThat(converted(Dtype.INT32, odd, Dtype.FLOAT32, true)).isNull();
  }

  @Test
  void everyHalfComesBackAndATieGoesToTheEvenNeighbour() {
    assertThat(Float16.toDouble((short) 1)).isEqualTo(0x1p-24);
    assertThat(Float16.toDouble((short) 0xc500)).isEqualTo(-5);
    for (short bits = 0; bits < 0x7bff; bits++) {
      double low = Float16.toDouble(bits);
      double middle = (low + Float16.toDouble((short) (bits + 1))) / 2;
      assertThat(
              new int[] {
                Float16.of(low),
                Float16.of(Math.nextDown(middle)),
                Float16.of(middle),
                Float16.of(Math.nextUp(middle))
              })
          .isEqualTo(new int[] {bits, bits, bits + bits % 2, bits + 1});
    }
  }
}
