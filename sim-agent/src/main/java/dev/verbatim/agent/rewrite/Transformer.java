package dev.verbatim.agent.rewrite;

import dev.verbatim.agent.hooks.Hooks;
import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Rewrites classes as they are loaded. It can retransform, and so comes after JaCoCo, which must see the bytes on disk. */
public final class Transformer implements ClassFileTransformer {
    private final Coverage coverage;

    /** A class that has been loaded without the agent cannot lose the flags of its methods later. */
    private final Set<String> rewritten = ConcurrentHashMap.newKeySet();

    public Transformer(Coverage coverage) {
        this.coverage = coverage;
    }

    @Override
    public byte @Nullable [] transform(
            @Nullable ClassLoader loader,
            @Nullable String name,
            @Nullable Class<?> loaded,
            @Nullable ProtectionDomain domain,
            byte[] bytes) {
        boolean jdk = loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
        if (name == null || (jdk ? !JdkRewriter.concerns(name) : loaded != null && !rewritten.contains(name))) {
            return null;
        }
        Hooks.stepAside();
        try {
            if (jdk) {
                return JdkRewriter.rewrite(name, bytes);
            }
            if (!coverage.covers(name.replace('/', '.'))) {
                return null;
            }
            byte[] changed = ProgramRewriter.rewrite(bytes);
            rewritten.add(name);
            return changed;
        } catch (RuntimeException | Error e) {
            // The JVM would drop it in silence.
            Hooks.FAILURES.add(name.replace('/', '.') + " (" + e + ")");
            return null;
        } finally {
            Hooks.stepBack();
        }
    }
}
