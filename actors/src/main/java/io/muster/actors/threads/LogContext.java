package io.muster.actors.threads;

import io.muster.runtime.event.Scope;
import io.muster.runtime.run.CallRequest.LogEntry;
import io.muster.runtime.run.RankRun;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** Carries SLF4J's MDC from the caller of a call to the pooled threads that work for that call. */
public final class LogContext {
  private LogContext() {}

  /** Without a binding there is no MDC, and SLF4J would print a warning if it were asked for it. */
  private static final class Binding {
    static final boolean EXISTS = exists();

    private static boolean exists() {
      // SLF4J looks through its own class loader, which is null on the boot class path.
      ClassLoader own = MDC.class.getClassLoader();
      ClassLoader loader = own != null ? own : ClassLoader.getSystemClassLoader();
      return System.getProperty("slf4j.provider") != null
          || loader.getResource("META-INF/services/org.slf4j.spi.SLF4JServiceProvider") != null
          // A host may hold SLF4J at version 1.7, whose bindings have this class instead.
          || loader.getResource("org/slf4j/impl/StaticLoggerBinder.class") != null;
    }
  }

  /** Returns the calling thread's entries. */
  public static List<LogEntry> capture() {
    Map<String, String> context = Binding.EXISTS ? MDC.getCopyOfContextMap() : null;
    if (context == null || context.isEmpty()) {
      return List.of();
    }
    List<LogEntry> entries = new ArrayList<>(context.size());
    context.forEach((key, value) -> entries.add(new LogEntry(key, value)));
    return entries;
  }

  /** Gives the calling thread, which has none, these entries. */
  public static void set(List<LogEntry> entries) {
    if (!entries.isEmpty() && Binding.EXISTS) {
      Map<String, @Nullable String> context = new HashMap<>();
      entries.forEach(entry -> context.put(entry.key(), entry.value()));
      MDC.setContextMap(context);
    }
  }

  /** Drops the calling thread's entries, those that user code has added too. */
  public static void clear() {
    if (Binding.EXISTS) {
      MDC.clear();
    }
  }

  /** The calling thread begins to run code for that rank. */
  public static void enter(@Nullable Scope scope) {
    if (scope instanceof RankRun rank) {
      set(rank.run().logContext());
    }
  }

  /**
   * The calling thread has finished running code for that rank. A job with a single run has no
   * later call that could see the entries, so it is spared the cost of starting SLF4J.
   */
  public static void leave(@Nullable Scope scope) {
    if (scope instanceof RankRun rank && !rank.run().isOnce()) {
      clear();
    }
  }
}
