"""The fixed text of the article that `proofs.paper` fills in, at each name between two @ signs."""

from bounds.statements import Assumption

ASSUMPTIONS = {
    Assumption.SMOOTH: r"$\|\nabla f(x)-\nabla f(y)\|_2\le L\|x-y\|_2$ for all $x$ and $y$.",
    Assumption.BOUNDED_BELOW: r"$f\ge f^*$ everywhere, and $\Delta=f(x^1)-f^*$.",
    Assumption.UNBIASED: r"$\mathbb E[g^k\mid\mathcal F_{k-1}]=\nabla f(x^k)$.",
    Assumption.BOUNDED_VARIANCE: r"$\mathbb E[(g^k_i-\nabla_if(x^k))^2\mid\mathcal F_{k-1}]\le\sigma_i^2$, "
    r"and $\sigma^2=\sum_i\sigma_i^2$.",
}

FRAME = r"""\documentclass{article}
\usepackage[margin=2.5cm]{geometry}
\usepackage{amsmath,amssymb,amsthm}
\theoremstyle{definition}
\newtheorem{theorem}{Theorem}
\newtheorem{lemma}{Lemma}
% Centred formulas that fill as many lines as they need.
\newcommand{\formulas}[1]{\par\nobreak\smallskip
  {\centering\lineskip=6pt\lineskiplimit=6pt\noindent#1\par}\smallskip\noindent\ignorespaces}
\newcommand{\formula}[2]{\mbox{$\displaystyle#1$#2}\hspace{1.8em plus 1em}\ignorespaces}
\newcommand{\num}[1]{\enspace{\small(#1)}}
% One step of a proof: its number, its claim and its reason.
\newcommand{\step}[3]{\par\addvspace{4pt}{\raggedright\leftskip=3.2em\lineskip=3pt\lineskiplimit=3pt
  \noindent\llap{\makebox[3.2em][l]{#1}}#2\hskip0pt plus 1fil\penalty0\hskip1.5em plus -1fil{\small#3}\par}}
\setlength{\emergencystretch}{4em}
\title{Machine-checked bounds for AdamW}
\author{Written by \texttt{bounds prove} from the steps that it checked}
\date{}
\begin{document}
\maketitle

\begin{abstract}\noindent
We state bounds on the gradients and the iterates of stochastic first-order methods on smooth functions that
need not be convex, with every constant explicit. The proofs use only polynomial inequalities, induction, and
the linearity of sums and expectations. @STANDING@
\end{abstract}

\section{Setting}

We minimise $f\colon\mathbb R^d\to\mathbb R$ for $K\ge1$ steps, from a point $x^1$. At step $k$ a stochastic
gradient $g^k$ is drawn at $x^k$, and $\mathcal F_k$ is all that has been drawn by then. AdamW starts from
$m^0=v^0=0$ and sets, in each coordinate,
\[ m^k=\theta m^{k-1}+(1-\theta)g^k,\qquad v^k=\beta v^{k-1}+(1-\beta)(g^k)^2,\qquad
   x^{k+1}=x^k-\eta(\lambda x^k+u^k). \]
The rule \textsf{theorem} has $u^k=m^k/\sqrt{v^k+\varepsilon}$, and the rule \textsf{eps-outside} has
$u^k=m^k/(\sqrt{v^k}+\sqrt\varepsilon)$. The rule \textsf{pytorch} is \textsf{eps-outside} with $m^k$ and
$v^k$ first divided by $1-(\theta)^k$ and $1-(\beta)^k$, where $k$ is a power. The rule \textsf{sgd} is
$x^{k+1}=x^k-\eta g^k$. $H_K$ is $1+1/2+\dots+1/K$. A letter that a theorem does not define stands for any
real number that meets its hypotheses. A theorem may make these assumptions:
\begin{itemize}\setlength{\itemsep}{0pt}
@ASSUMPTIONS@
\end{itemize}

\section{Results}

@THEOREMS@

\section{Lemmas}

\paragraph{Notation.} The step now stands as a subscript, and the coordinate is left out: $x_k$, $g_k$,
$m_k$ and $v_k$ are coordinate $i$ of $x^k$, $g^k$, $m^k$ and $v^k$, and $a_k$ is coordinate $i$ of
$\nabla f(x^k)$. $F_k$ is $f(x^k)-f^*$. $\sum_i$ runs over the $d$ coordinates and $\sum_k$ from $1$ to $K$.
A formula holds almost surely, for every $i$, and for $1\le k\le K$ unless another range is given. The
\emph{setting} of a lemma is all that it supposes and defines, and a letter that it does not define stands for
any number, or any adapted sequence, that meets the suppositions. An abbreviation stands until it is written
anew. Remarks in italics are not checked.

\paragraph{How to read a step.} Each step is a claim, and then its reason. The \emph{margin} of an
inequality is its larger side minus its smaller side, and that of an equation is its left side minus its
right side. $[n]$ is the margin of formula $(n)$, so that $[n]\ge0$, and $[n]_j$ is that margin at $k=j$.
Most steps write the margin of their claim as a sum of products of such margins, squares and factors of
known sign: to check one, expand both. ``At least'' means that terms are left out which are plainly
non-negative. Both sides are squared only if the larger is plainly non-negative.
An induction gives the margin at the first $k$, and then the margin at $k$ as a non-negative
multiple of the \emph{last} one, at $k-1$, plus such a sum.

Two terms are zero: $\operatorname{tel}(y_k)=\sum_k(y_{k+1}-y_k)-y_{K+1}+y_1$, and, under (A3), for $y_k$
that is $\mathcal F_{k-1}$-measurable, $\operatorname{mart}(y_k)=\mathbb E[(g_k-a_k)\,y_k]$. A polynomial is
\emph{Bernstein-positive} given $p<\omega\le q$ if it is a sum of terms $(\omega-p)^j(q-\omega)^{n-j}$ with
non-negative weights.

@LEMMAS@

\section{Proofs of the theorems}

A maximum over $k$ and $i$ is attained, so a bound on it is shown for every $k$ and $i$. Each proof names
the formulas that are the theorem's claims, and the lemmas in which the suppositions behind them are proved.
Any other supposition is a hypothesis of the theorem, follows from its assumptions, or is a recurrence of the
rule.

@PROOFS@

\section{What the check trusts}

\begin{enumerate}\setlength{\itemsep}{0pt}
@TRUSTED@
\end{enumerate}
\emph{On the last point: AdamW's iterates are bounded, and so are their gradients, while those of SGD have
finite second moments. No term above grows faster than the square of the noise, whose mean is finite by (A4).}

@REFERENCES@
\end{document}"""
