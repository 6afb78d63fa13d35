package io.muster.test.compare;

import static io.muster.test.compare.WholeProgram.CG_A;
import static io.muster.test.compare.WholeProgram.HELLO;
import static io.muster.test.compare.WholeProgram.STENCIL;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class WholeProgramTest {
  @Test
  void answersMayComeInAnyOrderAndAmongOtherLines() {
    String first = "Hello from rank 0 of 2\n";
    String second = "Hello from rank 1 of 2\n";

    assertThatNoException()
        .isThrownBy(() -> HELLO.requireSameAnswer(first + second, "warning\n" + second + first));
  }

  @Test
  void differentChecksumsAreRefusedWithBothOutputs() {
    assertThatThrownBy(() -> STENCIL.requireSameAnswer("checksum 0a\n", "checksum 0b\n"))
        .hasMessageContainingAll("checksum 0a", "checksum 0b");
  }

  @Test
  void twoSidesThatBothFailDoNotAgree() {
    assertThatThrownBy(() -> CG_A.requireSameAnswer("FAILED\n", "FAILED\n"))
        .hasMessageContaining("VERIFIED");
  }
}
