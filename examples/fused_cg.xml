<ParameterList name="fused_cg">
  <Parameter name="Side" type="int" value="60"/>
  <Parameter name="Solver" type="string" value="Trigon_CG"/>
  <ParameterList name="Belos">
    <Parameter name="Convergence Tolerance" type="double" value="1e-08"/>
    <Parameter name="Maximum Iterations" type="int" value="500"/>
  </ParameterList>
  <Parameter name="Preconditioner" type="string" value="Trigon_IC0"/>
</ParameterList>
