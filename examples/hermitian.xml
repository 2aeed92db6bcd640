<ParameterList name="hermitian">
  <Parameter name="Side" type="int" value="60"/>
  <Parameter name="Solver" type="string" value="Trigon_Cholesky"/>
  <Parameter name="Phase" type="double" value="0.3"/>
</ParameterList>
