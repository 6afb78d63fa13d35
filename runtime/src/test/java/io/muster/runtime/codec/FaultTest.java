package io.muster.runtime.codec;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FaultTest {
  private static final ClassLoader LOADER = FaultTest.class.getClassLoader();

  private static final class Plain extends Exception {
    Plain(String message) {
      super(message);
    }
  }

  private static final class Coded extends Exception {
    Coded(int code) {
      super("code " + code);
    }
  }

  private static final class Mute extends Exception {
    @Override
    public String getMessage() {
      throw new IllegalStateException();
    }
  }

  private static Throwable travel(Throwable thrown) {
    ObjectCodec codec = new ObjectCodec(List.of(), LOADER, 500);
    return ((Fault) codec.decode(codec.encode(Fault.of(thrown), Handles.NONE), Handles.NONE))
        .toThrowable(LOADER);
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
      assertThat(Fault.of(copy)).isEqualTo(Fault.of(thrown));
    }
  }

  @Test
  void aStandInKeepsTheOriginalNameOverSeveralHops() {
    Throwable coded = new Coded(7);
    assertThat(travel(travel(coded))).hasToString(coded.toString()).hasMessage("code 7");
    for (String name : List.of("no.Such", "java.lang.String")) {
      assertThat(new Fault(name, "m", List.of(), null, List.of()).toThrowable(LOADER))
          .hasToString(name + ": m");
    }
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
