package io.muster.runtime.group;

/** Names one life of one rank: a JVM never uses a slot twice, nor a job a JVM's index. */
public record Incarnation(int jvm, int slot) {}
