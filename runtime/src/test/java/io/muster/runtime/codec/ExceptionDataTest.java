package io.muster.runtime.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ExceptionDataTest {
  private static final ClassLoader LOADER = ExceptionDataTest.class.getClassLoader();
  private static final ObjectCodec CODEC = new ObjectCodec(List.of(), LOADER, 500);
  private static final ObjectCodec STRICT =
      new ObjectCodec(List.of(), List.of(), true, LOADER, 500);

  private static final class Plain extends Exception {
    Plain(String message) {
      super(message);
    }
  }

  private static final class Coded extends Exception {
    final int code;
    Object attachment;

    Coded(int code) {
      super("code " + code);
      this.code = code;
    }
  }

  private static final class Mute extends Exception {
    @Override
    public String getMessage() {
      throw new IllegalStateException();
    }
  }

  private static Throwable travel(Throwable thrown) {
    return ExceptionData.of(thrown, CODEC).toThrowable(CODEC);
  }

  @Test
  void anExceptionArrivesWithItsClassMessageCauseAndStack() {
    Plain suppressing = new Plain("x".repeat(200_000));
    suppressing.addSuppressed(new Plain("also"));
    for (Throwable thrown :
        List.of(
            suppressing,
            new Plain("a").initCause(new Plain(null)),
            new AssertionError("a"),
            new AssertionError(),
            new OutOfMemoryError("heap"),
            new NullPointerException(),
            new UncheckedIOException(new NoSuchFileException("f")),
            new ExecutionException(new Plain("a")),
            new CompletionException(new StackOverflowError()),
            new ExceptionInInitializerError(new Plain("a")))) {
      Throwable copy = travel(thrown);
      assertThat(copy).hasSameClassAs(thrown);
      assertThat(copy.getMessage()).isEqualTo(thrown.getMessage());
      assertThat(ExceptionData.of(copy)).isEqualTo(ExceptionData.of(thrown));
    }
  }

  @Test
  void aStandInKeepsTheOriginalNameOverSeveralHops() {
    Throwable coded = new Coded(7);
    Throwable standIn = ExceptionData.of(coded, STRICT).toThrowable(STRICT);
    assertThat(standIn).isNotInstanceOf(Coded.class);
    assertThat(travel(standIn)).hasToString(coded.toString()).hasMessage("code 7");
    assertThat(ExceptionData.of(standIn, STRICT).toThrowable(STRICT)).hasToString(coded.toString());
    for (String name : List.of("no.Such", "java.lang.String")) {
      assertThat(
              new ExceptionData(name, "m", List.of(), null, List.of(), new byte[] {9})
                  .toThrowable(CODEC))
          .hasToString(name + ": m");
    }
  }

  @Test
  void fieldsAreKeptInCausesAndInSuppressedExceptions() {
    Exception outer = new SQLException("taken", "23000", 19, new Coded(7));
    outer.addSuppressed(new Coded(8));
    for (Throwable copy : List.of(travel(outer), Copies.of(outer))) {
      assertThat(((SQLException) copy).getSQLState()).isEqualTo("23000");
      assertThat(((Coded) copy.getCause()).code).isEqualTo(7);
      assertThat(((Coded) copy.getSuppressed()[0]).code).isEqualTo(8);
      assertThat(copy.getStackTrace()).isEqualTo(outer.getStackTrace());
    }
  }

  @Test
  void aFieldThatCannotTravelIsNullInACauseAndRefusedInAValue() {
    Coded coded = new Coded(7);
    coded.attachment = List.of(Thread.currentThread());
    Coded copy = (Coded) travel(coded);
    assertThat(copy.code).isEqualTo(7);
    assertThat(copy.attachment).isNull();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Copies.of(coded))
        .withMessageContaining("Coded.attachment[0]");
  }

  @Test
  void theMessageThatTheJvmMakesForANullPointerIsKept() {
    Throwable thrown = catchThrowable(() -> new Coded(1).attachment.notify());
    assertThat(Copies.of(thrown))
        .hasMessage(thrown.getMessage())
        .hasMessageContaining("attachment");
  }

  @Test
  void aMessageThatThrowsIsLeftOut() {
    assertThat(travel(new Mute())).hasToString(Mute.class.getName());
  }

  @Test
  void cyclesAndLongChainsAreCut() {
    Exception first = new Exception("first");
    first.initCause(new Exception("second", first));
    assertThat(travel(first).getCause()).hasMessage("second").hasNoCause();
    Throwable chain = first;
    for (int i = 0; i < 5000; i++) {
      chain = new Exception("link", chain);
    }
    assertThat(Stream.iterate(travel(chain), Objects::nonNull, Throwable::getCause).count())
        .isEqualTo(32);
  }
}
