<ParameterList name="schwarz">
  <Parameter name="Side" type="int" value="60"/>
  <Parameter name="Solver" type="string" value="CG"/>
  <ParameterList name="Belos">
    <Parameter name="Convergence Tolerance" type="double" value="1e-08"/>
    <Parameter name="Maximum Iterations" type="int" value="500"/>
  </ParameterList>
  <Parameter name="Preconditioner" type="string" value="SCHWARZ"/>
  <ParameterList name="Ifpack2">
    <Parameter name="subdomain solver name" type="string" value="Trigon_Cholesky"/>
    <Parameter name="schwarz: overlap level" type="int" value="2"/>
    <Parameter name="schwarz: combine mode" type="string" value="ADD"/>
  </ParameterList>
</ParameterList>
