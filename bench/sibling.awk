# Gives one instruction of the assembly a sibling's opcode: the one at `chosen`, modulo their number, of those that have
# a sibling, lie outside convfuzz's harness, and work on vector registers or stand in a loop.
BEGIN {
  x86 = "padd psub|psub padd|pmull padd|pmulhw pmullw|pmaddwd pmullw|pmaddubsw pmullw|pmax pmin|pmin pmax|" \
        "pand por|por pand|psll psrl|psrl psll|psra psrl|packss packus|packus packss|pavg padd|pcmpeq pcmpgt|" \
        "pcmpgt pcmpeq|punpckl punpckh|punpckh punpckl|unpckl unpckh|unpckh unpckl|pmovsx pmovzx|pmovzx pmovsx|" \
        "addp subp|subp addp|mulp addp|divp mulp|adds subs|subs adds|muls adds|divs muls|maxp minp|minp maxp|" \
        "maxs mins|mins maxs|andp orp|orp andp|fmadd fmsub|fmsub fmadd|fnmadd fmadd|hadd hsub|cvttps2dq cvtps2dq|" \
        "cvtps2dq cvttps2dq"
  x86_scalar = "addq subq|subq addq|addl subl|subl addl|incq decq|decq incq|incl decl|decl incl|shlq shrq|shll shrl|" \
               "shrq shlq|shrl shll|sarl shll|andl orl|andq orq|orl andl|orq andq"
  arm = "add sub|sub add|mul add|mla mls|mls mla|madd msub|fadd fsub|fsub fadd|fmul fadd|fdiv fmul|fmla fmls|fmls fmla|" \
        "fmadd fmsub|fmax fmin|fmin fmax|fmaxnm fminnm|fminnm fmaxnm|smax smin|smin smax|umax umin|umin umax|" \
        "smull umull|umull smull|smlal smlsl|smlal2 smlsl2|umlal umlsl|umlal2 umlsl2|saddw ssubw|saddw2 ssubw2|" \
        "uaddw usubw|uaddw2 usubw2|sdot udot|udot sdot|sqxtn xtn|sqxtn2 xtn2|sshr ushr|ushr sshr|sshll ushll|" \
        "ushll sshll|zip1 zip2|zip2 zip1|uzp1 uzp2|uzp2 uzp1|sqrdmulh mul|fcvtns fcvtzs|fcvtzs fcvtns|fabs fneg|" \
        "urhadd uhadd|sqadd sqsub|uqadd uqsub"
}

# x86 spells the type after the operation, so there a prefix is replaced.
function sibling(opcode, table, by_prefix,    rows, count, row, pair) {
  count = split(table, rows, "|")
  for (row = 1; row <= count; row++) {
    split(rows[row], pair, " ")
    if (by_prefix ? index(opcode, pair[1]) == 1 : opcode == pair[1]) return pair[2] substr(opcode, length(pair[1]) + 1)
  }
  return ""
}

{ lines[NR] = $0 }
/^[^. \t#\/][^ \t]*:/ { is_own = $0 !~ /^"?(harness|main:)/ }
/^\.LBB|%bb\.[0-9]+:/ { in_loop = 0 }
/Loop Header|in Loop:/ { in_loop = 1 }
is_own && /^\t[a-z]/ {
  other = ""
  if ($0 ~ /%[xyz]mm/) {
    has_v = $1 ~ /^v/
    other = sibling(substr($1, 1 + has_v), x86, 1)
    if (other != "" && has_v) other = "v" other
  } else if ($0 ~ /%[a-z]/) {
    if (in_loop) other = sibling($1, x86_scalar, 0)
  } else if (in_loop || $0 ~ /\t[vz][0-9]+\./) {
    other = sibling($1, arm, 0)
    # No sum takes one lane as its operand.
    if (other ~ /add$/ && $0 ~ /\]$/) other = ""
  }
  if (other != "") { places[candidates + 0] = NR; siblings[candidates++] = other }
}

END {
  if (candidates > 0) {
    place = places[chosen % candidates]
    print lines[place] " -> " siblings[chosen % candidates] >>log_file
    sub(/[a-z][a-z0-9]*/, siblings[chosen % candidates], lines[place])
  }
  for (line = 1; line <= NR; line++) print lines[line]
}
