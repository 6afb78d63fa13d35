package io.muster.runtime.codec;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Period;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;

/** The values of {@code static final} fields. */
@SuppressWarnings({"UnusedVariable", "UnnecessaryLambda"}) // The codec reads them.
class ConstantsTest {
  private static final String NONE = "none";
  private static final double[] WEIGHTS = {1, 2};
  private static final IntUnaryOperator TWICE = (IntUnaryOperator & Serializable) n -> 2 * n;
  private static boolean unusedIsInitialized;

  private record Holder(Object first, Object second) {}

  private record Limit(int high) {
    static final Limit USUAL = new Limit(3);
  }

  private static final class Phase {
    static final Phase WARM = new Phase("warm");
    static final Phase COLD = new Phase("cold");

    static {
      WARM.next = COLD;
      COLD.next = WARM;
    }

    final String name;
    final Set<Object> traits = Set.of("a", "b", TimeUnit.DAYS, new Limit(1));
    final Map<String, BigDecimal> rates = Map.of("a", new BigDecimal("1.5"));
    Phase next;

    Phase(String name) {
      this.name = name;
    }
  }

  private static final class Counter {
    static final Counter SHARED = new Counter();
    int count;

    @Override
    public boolean equals(Object other) {
      return other instanceof Counter;
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  private static final class Limits {
    static final Limit HIGHEST = new Limit(9);
  }

  static final class Unused {
    static final Limit NEVER = new Limit(0);

    static {
      unusedIsInitialized = true;
    }

    private Unused() {}
  }

  @Test
  void aConstantArrivesAsItselfWhereverItIsDeclared() {
    for (Object constant :
        List.of(
            Phase.WARM,
            Phase.COLD,
            Limit.USUAL,
            Limits.HIGHEST,
            Samples.TABLE,
            NONE,
            TWICE,
            Period.ZERO)) {
      Holder copy = Copies.of(new Holder(constant, List.of(constant)));
      assertThat(copy.first()).isSameAs(constant);
      assertThat(((List<?>) copy.second()).get(0)).isSameAs(constant);
    }
    assertThat(Copies.of(Phase.WARM)).isSameAs(Phase.WARM);
    assertThat(unusedIsInitialized).isFalse();
  }

  @Test
  void thePartsOfAConstantStaySharedWithIt() {
    assertThat(Copies.of(new Holder(Phase.WARM, Phase.WARM.rates)).second())
        .isSameAs(Phase.WARM.rates);
  }

  @Test
  void anEqualObjectIsNoConstant() {
    assertThat(Copies.of(new Limit(3))).isEqualTo(Limit.USUAL).isNotSameAs(Limit.USUAL);
  }

  @Test
  void aConstantThatHasChangedSinceArrivesAsItWas() {
    ObjectCodec codec = new ObjectCodec(List.of(), Copies.LOADER, 9);
    byte[] bytes = codec.encode(Counter.SHARED, Handles.NONE);
    Counter.SHARED.count++;
    Counter copy = (Counter) codec.decode(bytes, Handles.NONE);
    assertThat(copy.count).isEqualTo(Counter.SHARED.count - 1);
  }

  @Test
  void aStaticArrayIsCopiedInAMessageAndKeptInAState() throws IOException {
    Holder holder = new Holder(WEIGHTS, new ArrayList<>());
    assertThat(Copies.of(holder).first()).isEqualTo(WEIGHTS).isNotSameAs(WEIGHTS);

    ObjectCodec codec = new ObjectCodec(List.of(), Copies.LOADER, 9);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    codec.writeStored(holder, Handles.NONE, out);
    assertThat(((Holder) codec.decode(out.toByteArray(), Handles.NONE)).first()).isSameAs(WEIGHTS);
    assertThat(Copies.of(codec, holder).first()).isNotSameAs(WEIGHTS);
    assertThat(Copies.of(codec.acrossBuilds(), holder).first()).isNotSameAs(WEIGHTS);
  }
}
