package io.muster.actors.node;

import org.slf4j.ILoggerFactory;
import org.slf4j.LoggerFactory;
import org.slf4j.helpers.NOPLoggerFactory;

/** Where a JVM without a launcher puts its warnings: in the host's log, if there is one. */
final class Warnings {
  private Warnings() {}

  @SuppressWarnings("LockOnNonEnclosingClassLiteral") // It only waits for SLF4J to start.
  static void log(String message) {
    ILoggerFactory loggers;
    // SLF4J holds this lock while it looks for a binding, and gives other threads a stand-in.
    synchronized (LoggerFactory.class) {
      loggers = LoggerFactory.getILoggerFactory();
    }
    if (loggers instanceof NOPLoggerFactory) {
      System.err.println("muster: " + message);
    } else {
      loggers.getLogger("io.muster").warn(message);
    }
  }
}
