/** The Java agent that runs plain Java under the simulator. It exports nothing; start the JVM with {@code -javaagent}. */
module dev.verbatim.agent {
    requires java.instrument;
    requires static dev.verbatim.sim;
    requires static org.jspecify;
}
